/* Top-k by selection. A group takes one slice of `group_rows` rows, a power of two, and leaves the
 * slice's `keep` best items in no order. Neighbouring work-items read neighbouring rows. */
#include "collectives.h"
#include "rows.h"

enum { TOPSEL_SLICE_BATCH = 4 }; /* loads that a work-item has in flight */

/* One work-item's share of a slice: positions first, first + stride, ... below end. */
typedef struct {
    topsel_row row;
    TOPSEL_GLOBAL topsel_item *source, *sink;
    uint32_t column, first, stride, end;
    bool exists;
} topsel_slice;

TOPSEL_FUNC topsel_slice topsel_open_slice(const topsel_rank_params *params,
                                           const topsel_rank_buffers *buffers) {
    const uint32_t worker = TOPSEL_GROUP_ID % params->workers, begin = worker * params->piece;
    topsel_slice slice;
    slice.column = TOPSEL_LOCAL_ID & (params->group_rows - 1);
    const uint64_t wanted =
        (uint64_t)(TOPSEL_GROUP_ID / params->workers) * params->group_rows + slice.column;
    slice.exists = wanted < params->rows;
    const uint64_t row = slice.exists ? wanted : 0;
    slice.row = topsel_find_row(params, row);
    slice.source = TOPSEL_AS(topsel_item, buffers->at[TOPSEL_RANK_SPARE]) + row * params->length;
    slice.sink = TOPSEL_AS(topsel_item, buffers->at[TOPSEL_RANK_ITEMS]) +
                 (row * params->workers + worker) * params->keep;
    slice.first = begin + TOPSEL_LOCAL_ID / params->group_rows;
    slice.stride = TOPSEL_GROUP_SIZE / params->group_rows;
    const uint32_t length =
        params->from_items ? params->length : topsel_row_length(params, buffers, &slice.row);
    slice.end = slice.exists ? TOPSEL_MIN(length, begin + params->piece) : 0;
    return slice;
}

#define TOPSEL_EACH_BATCH(position, slice, end)                                                    \
    for (uint32_t position = (slice).first; (position) < (end);                                    \
         (position) += (slice).stride * TOPSEL_SLICE_BATCH)
#define TOPSEL_EACH_IN_BATCH(i)                                                                    \
    TOPSEL_UNROLL                                                                                  \
    for (uint32_t i = 0; (i) < TOPSEL_SLICE_BATCH; ++(i))

/* Starts all of a batch's loads before it uses any. */
TOPSEL_FUNC void topsel_load_batch(const topsel_rank_params *params,
                                   const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                   uint32_t first, topsel_item *items) {
    uint32_t positions[TOPSEL_SLICE_BATCH];
    uint64_t bits[TOPSEL_SLICE_BATCH];
    TOPSEL_EACH_IN_BATCH(i) {
        positions[i] = TOPSEL_MIN(first + i * slice->stride, slice->end - 1);
    }
    if (params->from_items) {
        TOPSEL_EACH_IN_BATCH(i) {
            items[i] = slice->source[positions[i]];
        }
    } else {
        TOPSEL_EACH_IN_BATCH(i) {
            bits[i] = topsel_load_key(params, buffers, &slice->row, positions[i]);
        }
        TOPSEL_EACH_IN_BATCH(i) {
            items[i] = topsel_key_item(params, buffers, &slice->row, positions[i], bits[i]);
        }
    }
    TOPSEL_EACH_IN_BATCH(i) {
        items[i] =
            topsel_item_pick(first + i * slice->stride < slice->end, items[i], topsel_no_item());
    }
}

TOPSEL_FUNC void topsel_slice_store(const topsel_rank_params *params,
                                    const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                    uint32_t slot, topsel_item item) {
    if (params->to_items)
        slice->sink[slot] = item;
    else
        topsel_store_result(params, buffers, &slice->row, slot, item);
}

/* The next bits that radix select decides: the highest of those still open. */
typedef struct {
    int word;
    uint32_t shift, mask;
} topsel_digit;

TOPSEL_FUNC topsel_digit topsel_next_digit(topsel_item open, uint32_t digit_bits) {
    topsel_digit digit = {-1, 0, 0};
    TOPSEL_EACH_WORD(w) {
        if (digit.word < 0 && open.word[w]) {
            const uint32_t top = 64 - topsel_leading_zeros64(open.word[w]);
            const uint32_t width = TOPSEL_MIN(top, digit_bits);
            digit.word = w;
            digit.shift = top - width;
            digit.mask = (1U << width) - 1;
        }
    }
    return digit;
}

/* An item that has `value` as this digit, and no other bits. */
TOPSEL_FUNC topsel_item topsel_digit_item(topsel_digit digit, uint32_t value) {
    topsel_item item;
    TOPSEL_EACH_WORD(w) {
        item.word[w] = w == digit.word ? (uint64_t)value << digit.shift : 0;
    }
    return item;
}

TOPSEL_FUNC topsel_item topsel_item_or(topsel_item a, topsel_item b) {
    TOPSEL_EACH_WORD(w) {
        a.word[w] |= b.word[w];
    }
    return a;
}

TOPSEL_FUNC topsel_item topsel_item_without(topsel_item a, topsel_item b) {
    TOPSEL_EACH_WORD(w) {
        a.word[w] &= ~b.word[w];
    }
    return a;
}

/* Counts `item` under its digit, if its decided bits are those of `prefix`. */
TOPSEL_FUNC void topsel_count_digit(topsel_item item, topsel_item prefix, topsel_item open,
                                    topsel_digit digit, TOPSEL_LOCAL uint32_t *histogram) {
    uint64_t difference = 0, word = 0;
    TOPSEL_EACH_WORD(w) {
        difference |= (item.word[w] & ~open.word[w]) ^ prefix.word[w];
        word = TOPSEL_ITEM_WORDS == 1 || w == digit.word ? item.word[w] : word;
    }
    if (!difference)
        topsel_atomic_add(&histogram[(uint32_t)(word >> digit.shift) & digit.mask], 1U);
}

typedef struct {
    TOPSEL_LOCAL topsel_item *cuts; /* a row's prefix; at the end, a bound on its chosen items */
    TOPSEL_LOCAL topsel_select_state *states;
    TOPSEL_LOCAL uint32_t *histograms, *scan;
    uint32_t rows, bins;
} topsel_selection;

/* Extends each unfinished row's prefix by the digit under which its last wanted item lies, and
 * empties the histograms. A row is finished when it wants all that lies under its prefix. */
TOPSEL_FUNC void topsel_choose_digits(const topsel_selection *selection, topsel_digit digit,
                                      topsel_item open) {
    const uint32_t team = TOPSEL_GROUP_SIZE / selection->rows;
    const uint32_t row = TOPSEL_LOCAL_ID / team, member = TOPSEL_LOCAL_ID % team;
    const uint32_t share = TOPSEL_MAX(selection->bins / team, 1U);
    const uint32_t first = member * share, end = TOPSEL_MIN(first + share, selection->bins);
    TOPSEL_LOCAL uint32_t *histogram = selection->histograms + row * (selection->bins + 1);
    TOPSEL_LOCAL topsel_select_state *state = selection->states + row;
    const uint32_t wanted = state->wanted;
    uint32_t sum = 0;
    for (uint32_t bin = first; bin < end; ++bin)
        sum += histogram[bin];
    uint32_t before = topsel_group_scan(TOPSEL_SCAN_SUM, sum, selection->scan).before;
    if (member == 0)
        state->base = before;
    topsel_barrier();
    before -= state->base;
    for (uint32_t bin = first; bin < end; ++bin) {
        const uint32_t after = before + histogram[bin];
        histogram[bin] = 0;
        if (before < wanted && wanted <= after) {
            const topsel_item rest =
                topsel_item_without(open, topsel_digit_item(digit, digit.mask));
            const topsel_item prefix =
                topsel_item_or(selection->cuts[row], topsel_digit_item(digit, bin));
            selection->cuts[row] =
                topsel_item_pick(after == wanted, topsel_item_or(prefix, rest), prefix);
            state->wanted = after == wanted ? 0 : wanted - before;
        }
        before = after;
    }
    if (member == team - 1 && before < wanted) {
        selection->cuts[row] = topsel_item_or(selection->cuts[row], open);
        state->wanted = 0;
    }
    topsel_barrier();
}

/* Leaves in `cuts` a bound that exactly the `keep` best items of each row's slice do not exceed. */
TOPSEL_FUNC void topsel_find_cuts(const topsel_rank_params *params,
                                  const topsel_rank_buffers *buffers, const topsel_slice *slice,
                                  const topsel_selection *selection) {
    const uint32_t pitch = selection->bins + 1;
    for (uint32_t i = TOPSEL_LOCAL_ID; i < selection->rows * pitch; i += TOPSEL_GROUP_SIZE)
        selection->histograms[i] = 0;
    if (TOPSEL_LOCAL_ID < selection->rows) {
        const topsel_select_state start = {params->keep, 0, 0};
        selection->states[TOPSEL_LOCAL_ID] = start;
        selection->cuts[TOPSEL_LOCAL_ID] = topsel_make_item(0, 0, 0);
    }
    topsel_barrier();
    topsel_item open = topsel_item_bits(params, buffers);
    topsel_digit digit = topsel_next_digit(open, params->digit_bits);
    bool unfinished;
    do {
        const topsel_item prefix = selection->cuts[slice->column];
        const uint32_t end = selection->states[slice->column].wanted ? slice->end : 0;
        TOPSEL_EACH_BATCH(position, *slice, end) {
            topsel_item items[TOPSEL_SLICE_BATCH];
            topsel_load_batch(params, buffers, slice, position, items);
            TOPSEL_EACH_IN_BATCH(i) {
                topsel_count_digit(items[i], prefix, open, digit,
                                   selection->histograms + slice->column * pitch);
            }
        }
        topsel_barrier();
        topsel_choose_digits(selection, digit, open);
        open = topsel_item_without(open, topsel_digit_item(digit, digit.mask));
        digit = topsel_next_digit(open, params->digit_bits);
        unfinished = false;
        for (uint32_t row = 0; row < selection->rows; ++row)
            unfinished |= selection->states[row].wanted != 0;
    } while (unfinished && digit.word >= 0);
}

TOPSEL_KERNEL void topsel_topk_radix(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_select_arena arena = topsel_select_layout(params.group_rows, params.digit_bits,
                                                           TOPSEL_ITEM_WORDS, TOPSEL_GROUP_SIZE);
    const topsel_selection selection = {
        TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA + arena.cuts),
        TOPSEL_AS_LOCAL(topsel_select_state, TOPSEL_ARENA + arena.states),
        TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA + arena.histograms),
        TOPSEL_AS_LOCAL(uint32_t, TOPSEL_ARENA + arena.scan),
        params.group_rows,
        1U << params.digit_bits};
    const topsel_slice slice = topsel_open_slice(&params, &buffers);
    topsel_find_cuts(&params, &buffers, &slice, &selection);

    const topsel_item cut = selection.cuts[slice.column];
    TOPSEL_LOCAL uint32_t *taken = &selection.states[slice.column].taken;
    TOPSEL_EACH_BATCH(position, slice, slice.end) {
        topsel_item items[TOPSEL_SLICE_BATCH];
        topsel_load_batch(&params, &buffers, &slice, position, items);
        TOPSEL_EACH_IN_BATCH(i) {
            const uint32_t slot =
                topsel_item_less(cut, items[i]) ? params.keep : topsel_atomic_add(taken, 1U);
            if (slot < params.keep)
                topsel_slice_store(&params, &buffers, &slice, slot, items[i]);
        }
    }
    topsel_barrier();
    const uint32_t slots = slice.exists ? params.keep : 0;
    for (uint32_t slot = *taken + TOPSEL_LOCAL_ID / params.group_rows; slot < slots;
         slot += slice.stride)
        topsel_slice_store(&params, &buffers, &slice, slot, topsel_no_item());
}

/* For keep = 1. */
TOPSEL_KERNEL void topsel_topk_best(TOPSEL_RANK_ARGUMENTS) {
    const topsel_rank_buffers buffers = {{TOPSEL_RANK_POINTERS}};
    const topsel_slice slice = topsel_open_slice(&params, &buffers);
    topsel_item best = topsel_no_item();
    TOPSEL_EACH_BATCH(position, slice, slice.end) {
        topsel_item items[TOPSEL_SLICE_BATCH];
        topsel_load_batch(&params, &buffers, &slice, position, items);
        TOPSEL_EACH_IN_BATCH(i) {
            best = topsel_item_min(best, items[i]);
        }
    }
    best = topsel_group_best(best, params.group_rows, TOPSEL_AS_LOCAL(topsel_item, TOPSEL_ARENA));
    if (slice.exists && TOPSEL_LOCAL_ID < params.group_rows)
        topsel_slice_store(&params, &buffers, &slice, 0, best);
}
