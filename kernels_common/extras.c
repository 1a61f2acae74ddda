/* Copies extra channels from each result's source row. A launch takes a few pieces, each one extra
 * of one segment. The piece whose rows start at 0 also writes the padding. */
#include "head_params.h"
#include "ranking.h"

#define TOPSEL_EACH_EXTRA(f, side)                                                                 \
    f(side##0) f(side##1) f(side##2) f(side##3) f(side##4) f(side##5) f(side##6) f(side##7)

#define TOPSEL_EXTRA_LIST(tensor, slice)                                                           \
    TOPSEL_EACH_EXTRA(tensor, from)                                                                \
    TOPSEL_EACH_EXTRA(tensor, to) slice(records) slice(items) slice(sizes)
TOPSEL_DECLARE_BUFFERS(TOPSEL_EXTRA_LIST);

TOPSEL_KERNEL void topsel_extras(TOPSEL_ARGUMENTS(topsel_extra_params, TOPSEL_EXTRA_LIST)) {
    const topsel_pointer sources[] = {TOPSEL_EACH_EXTRA(TOPSEL_LISTED_TENSOR, from)};
    const topsel_pointer targets[] = {TOPSEL_EACH_EXTRA(TOPSEL_LISTED_TENSOR, to)};
    const uint32_t worker = TOPSEL_GROUP_ID % params.workers,
                   task = TOPSEL_GROUP_ID / params.workers;
    const uint32_t image = task / params.piece_count;
    topsel_extra_piece piece = params.pieces[0];
    topsel_pointer from = sources[0], to = targets[0];
    TOPSEL_UNROLL
    for (uint32_t i = 1; i < TOPSEL_EXTRA_PIECES; ++i) {
        if (i == task % params.piece_count) {
            piece = params.pieces[i];
            from = sources[i];
            to = targets[i];
        }
    }
    topsel_await_last_launch();
    const topsel_ranking ranking = topsel_open_ranking(
        TOPSEL_SLICE(records), TOPSEL_SLICE(items), TOPSEL_SLICE(sizes), params.capacity, 1, image);
    for (uint32_t i = worker * TOPSEL_GROUP_SIZE + TOPSEL_LOCAL_ID;
         i < params.max_out * piece.channels; i += params.workers * TOPSEL_GROUP_SIZE) {
        const uint32_t slot = i / piece.channels, channel = i - slot * piece.channels;
        const bool used = slot < ranking.size;
        const uint32_t row =
            used ? (uint32_t)topsel_ranked_record(&ranking, slot)->source - piece.first_row : 0;
        if (used ? row >= piece.rows : piece.first_row != 0)
            continue;
        const topsel_pointer at = topsel_cell(from, piece.from, image, row, channel) +
                                  topsel_line_of(row, piece.grid_width) * piece.line_gap;
        topsel_store(topsel_cell(to, piece.to, image, slot, channel), piece.bytes,
                     used ? topsel_load(at, piece.bytes) : 0);
    }
}
