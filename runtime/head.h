/* From a caller's topsel_head to what a plan keeps of it. */
#ifndef TOPSEL_COMPILED_HEAD_H
#define TOPSEL_COMPILED_HEAD_H

#include "head_params.h"
#include "jobs.h"

enum {
    TOPSEL_MAX_HEAD_TENSORS = TOPSEL_MAX_SEGMENTS * (TOPSEL_VALUES + TOPSEL_MAX_EXTRAS),
    TOPSEL_IMAGE_NUMBERS = 6
};

/* Consecutive segments whose tensors fit in one launch's slots. */
typedef struct {
    int first_segment, segment_count, slot_count;
    int slot_tensors[TOPSEL_HEAD_SLOTS];
} topsel_head_pack;

/* How far into its tensor a view reads, in elements. */
typedef struct {
    int64_t first_image_end, image_stride;
    int tensor;
} topsel_view_reach;

/* A view that the host hands to a kernel with its own buffer. An absent one has tensor -1. */
typedef struct {
    topsel_head_view view;
    int tensor;
} topsel_lone_view;

typedef struct topsel_compiled_head {
    topsel_head_table table;
    topsel_filter_params params; /* without tiles */
    int segment_count, pack_count, tensor_count, reach_count;
    topsel_head_pack packs[TOPSEL_MAX_SEGMENTS];
    struct {
        char label[60];
        uint32_t element_bytes;
    } tensors[TOPSEL_MAX_HEAD_TENSORS];
    topsel_view_reach reaches[TOPSEL_MAX_HEAD_TENSORS];
    topsel_lone_view letterbox, extras[TOPSEL_MAX_EXTRAS][TOPSEL_MAX_SEGMENTS];
    uint32_t extra_channels[TOPSEL_MAX_EXTRAS];
    uint32_t image_scores, index_bytes;
    int64_t batch, max_out;
    float threshold; /* the least, if there is a table of them */
    bool inclusive, clip_after, triples;
    topsel_selection selection;
    uint32_t shortlists; /* of each image, where a top-k applies the first cap; else 0 */
} topsel_compiled_head;

extern const char *const topsel_field_names[TOPSEL_FIELD_COUNT];

/* Checks the names, shapes and quantisation of a head's tensors. */
topsel_status topsel_check_head_tensors(const topsel_head_tensor *tensors, int tensor_count);

/* The index of the tensor with this name, or -1. */
int topsel_find_tensor(const topsel_head_tensor *tensors, int tensor_count, const char *name);

/* Checks all but where the views point, which compiling does. Both use only the first
 * `stage_count` stages. `compiled` and `table` start as zeros. */
topsel_status topsel_check_head(const topsel_head *head, int stage_count);
topsel_status topsel_compile_head(const topsel_head *head, int stage_count,
                                  topsel_compiled_head *compiled, topsel_table *table);

/* The parts of those two for the filters that have arrays. */
topsel_status topsel_check_filters(const topsel_head *head);
topsel_status topsel_compile_filters(const topsel_head *head, topsel_compiled_head *compiled,
                                     topsel_table *table);

/* Sets the bounds that follow from a score threshold, for parameters that have their flags. */
void topsel_set_threshold(topsel_filter_params *params, float threshold, bool inclusive);

/* For a head that is otherwise compiled: decides on shortlists, and lays their keys out. */
void topsel_compile_shortlists(topsel_compiled_head *head);

/* Ranks the best of the keys that the filter wrote, and takes the first cap out of the job. */
topsel_status topsel_rank_shortlists(topsel_schedule *schedule, topsel_filter_job filter,
                                     topsel_result_job *job);

/* The strands for each of an image's `tiles`, or 0 where a pick would not pay. */
uint32_t topsel_tile_strands(const topsel_compiled_head *head, const topsel_limits *limits,
                             uint64_t tiles);

/* From candidates in strands to the outputs and the final rankings. */
topsel_status topsel_pick_results(topsel_schedule *schedule, const topsel_compiled_head *head,
                                  const topsel_candidates *candidates, topsel_result_job *job);

/* No threshold thins the candidates, unless a run gives one. */
static inline bool topsel_most_pass(const topsel_compiled_head *head) {
    return head->threshold == -INFINITY;
}

/* Of an image, in a head that has no stages and no cap by group. */
static inline uint32_t topsel_most_results(const topsel_compiled_head *head, int64_t max_out) {
    return (uint32_t)TOPSEL_MIN(TOPSEL_MIN(head->selection.first_cap.most, max_out),
                                (int64_t)head->params.capacity);
}

/* These take a head whose segments have been checked. */
topsel_population topsel_head_population(const topsel_head *head);
bool topsel_segment_has_lines(const topsel_head *head, const topsel_segment *segment);

/* Scores in a row of the segment. */
static inline int32_t topsel_score_columns(const topsel_head *head, const topsel_segment *segment) {
    return head->mode == TOPSEL_MODE_GIVEN ? 1 : segment->classes;
}

/* The rank of the worst score that passes. */
static inline uint32_t topsel_worst_rank(float threshold, bool inclusive) {
    return topsel_score_rank(threshold) - !(inclusive || threshold == -INFINITY);
}

/* The outputs that launches of their own write, from the final rankings. */
typedef struct {
    topsel_buffer extras[TOPSEL_MAX_EXTRAS], triples, total;
    topsel_strides extra_strides[TOPSEL_MAX_EXTRAS], triple_strides;
    bool wanted;
} topsel_late_outputs;

topsel_status topsel_bind_late_outputs(topsel_access *access, const topsel_compiled_head *head,
                                       const topsel_detect_args *args, const topsel_result_job *job,
                                       topsel_late_outputs *outputs);
topsel_status topsel_write_late_outputs(topsel_schedule *schedule, const topsel_compiled_head *head,
                                        const topsel_buffer *tensors, const topsel_result_job *job,
                                        const topsel_late_outputs *outputs);

#endif
