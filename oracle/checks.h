/* Each check plans and runs one operation on a rig's arrays, and compares it with the oracle.
 * It returns whether all is well; if not, the rig's `failure` says why. */
#ifndef TOPSEL_CHECKS_H
#define TOPSEL_CHECKS_H

#include "oracle.h"
#include "rig.h"

/* In each case, the check fills in what the options say of the inputs and makes the outputs.
 * `slack` is added to the plan's sizes, so that the run has to override them. */
typedef struct {
    topsel_topk_options options;
    rig_array *input, *lengths, *input_indices;
    bool no_values;
    int64_t slack, k_slack;
    rig_array *values, *indices;
} topk_case;
bool check_topk(test_rig *rig, topk_case *c);

typedef struct {
    topsel_sort_options options;
    rig_array *keys, *payload, *offsets;
    bool no_indices; /* as it is with a payload */
    int64_t slack;
    rig_array *sorted_keys, *sorted_payload, *indices;
} sort_case;
bool check_sort(test_rig *rig, sort_case *c);

bool check_gather(test_rig *rig, rig_array *indices, rig_array *const *tables, int table_count,
                  int64_t slack);

typedef struct {
    topsel_nms_options options;
    rig_array *boxes, *scores, *labels, *lengths;
    int64_t slack;
    bool no_oracle; /* for inputs too large for it: the caller checks the results */
    rig_array *indices, *kept_scores, *count, *passed;
} nms_case;
bool check_nms(test_rig *rig, nms_case *c);

bool check_iou(test_rig *rig, rig_array *a, rig_array *b, int64_t slack, rig_array **iou);

/* Large, so keep it off the stack. */
typedef struct {
    topsel_head head;
    topsel_head_tensor tensors[RIG_MAX_ARRAYS];
    rig_array *arrays[RIG_MAX_ARRAYS];
    int tensor_count;
    bool decode_only;
    bool overrides; /* the plan has another batch, max_out and thresholds than the run */
    rig_array *boxes, *scores, *labels, *indices, *count, *passed;
    rig_array *extras[TOPSEL_MAX_EXTRAS], *triples, *total;
} head_case;

/* Makes an array one of the case's tensors, under the array's name. */
topsel_head_tensor *head_case_add(head_case *c, rig_array *array);
bool head_case_preset(test_rig *rig, head_case *c, const char *preset);
bool check_head(test_rig *rig, head_case *c);

typedef enum {
    KEYS_ANY_BITS,
    KEYS_NORMAL,
    KEYS_FEW,
    KEYS_EQUAL,
    KEYS_RISING,
    KEYS_FALLING,
    KEYS_SPECIAL,
    KEY_PATTERNS
} key_pattern;
void fill_keys(test_rig *rig, rig_array *keys, key_pattern pattern);

/* Boxes in clusters round `objects` things, with clutter and a few that are degenerate. */
void fill_boxes(test_rig *rig, rig_array *boxes, int64_t objects);

enum { RANDOM_STAGE_GROUPS = 64 };
typedef struct {
    float overlaps[RANDOM_STAGE_GROUPS];
    int32_t map[RANDOM_STAGE_GROUPS];
} stage_tables;

/* Draws all of a stage but its scope. It has tables only for `groups` up to RANDOM_STAGE_GROUPS,
 * and a soft rule only if `small`, since that takes quadratic time. */
void draw_stage(test_rig *rig, topsel_stage *stage, bool turned, int64_t groups, bool small,
                stage_tables *tables);

/* Each draws a case of up to about `size` elements from the rig's seed, and checks it. */
bool check_random_topk(test_rig *rig, int64_t size);
bool check_random_sort(test_rig *rig, int64_t size);
bool check_random_gather(test_rig *rig, int64_t size);
bool check_random_nms(test_rig *rig, int64_t size);
bool check_random_iou(test_rig *rig, int64_t size);
bool check_random_head(test_rig *rig, int64_t size);
bool check_random_classifier(test_rig *rig, int64_t size);

/* Forces `strategy` through `count` random cases of its task, from `seed` on, with sizes divided by
 * `shrink`. A failure names its seed. */
bool check_strategy(test_rig *rig, const char *strategy, uint64_t seed, int count, int shrink);

#endif
