/* Matches a caller's tensors with a preset's, and makes their views. */
#include "head.h"
#include "presets.h"

#include <stdio.h>
#include <stdlib.h>

typedef enum { BATCH, ROWS, HEIGHT, WIDTH, CLASSES, CHANNELS, AXES } axis;

/* A tensor along each kind of axis, in elements. One that it lacks has size 1 and stride 0. */
typedef struct {
    int64_t sizes[AXES], strides[AXES], origin;
    int64_t rest; /* channels that are left for a part of TOPSEL_REST */
    bool batched;
} input_layout;

typedef struct {
    topsel_head *head;
    const topsel_preset *preset;
    const char *batch_source; /* the tensor that first gave the batch */
    input_layout scores;      /* of the segment in hand */
    const char *scores_name;
} binding;

/* The segment that a tensor of this name is for, or -1 if it is not this input. */
static int segment_of(const topsel_preset_tensor *input, const char *name) {
    const size_t length = strlen(input->name);
    if (strncmp(name, input->name, length) != 0)
        return -1;
    if (!name[length])
        return 0;
    const char *number = name + length + 1;
    if (!input->per_segment || name[length] != '_' || !*number || strlen(number) > 4 ||
        number[strspn(number, "0123456789")])
        return -1;
    return (int)strtol(number, NULL, 10);
}

static topsel_status count_segments(topsel_head *head, const topsel_preset *preset) {
    for (int i = 0; i < head->tensor_count; ++i) {
        const char *name = head->tensors[i].name;
        int segment = -1;
        for (const topsel_preset_input *input = preset->inputs; input->axes; ++input)
            segment = TOPSEL_MAX(segment, segment_of(&input->tensor, name));
        TOPSEL_REQUIRE(segment >= 0, "preset %s takes no tensor named \"%s\"; its first is \"%s\"",
                       preset->name, name, preset->inputs[0].tensor.name);
        TOPSEL_REQUIRE_OR(TOPSEL_ERROR_LIMIT, segment < TOPSEL_MAX_SEGMENTS,
                          "tensor \"%s\" is beyond the limit of %d segments", name,
                          TOPSEL_MAX_SEGMENTS);
        head->segment_count = TOPSEL_MAX(head->segment_count, segment + 1);
    }
    return TOPSEL_OK;
}

/* Says whether the tensor has this form's axes and channels. */
static bool fits(const topsel_preset_input *form, const topsel_tensor *tensor,
                 const topsel_extent *extent, input_layout *layout) {
    static const char letters[] = "BNHWCK";
    const int64_t bytes = (int64_t)topsel_type_size(tensor->type);
    const int lead = tensor->rank - (int)strlen(form->axes);
    const bool always_batched = form->axes[0] == 'B';
    if (lead != 0 && (lead != 1 || always_batched))
        return false;
    *layout = (input_layout){
        {1, 1, 1, 1, 1, 1}, .origin = extent->origin / bytes, .batched = lead || always_batched};
    for (int d = 0; d < tensor->rank; ++d) {
        const ptrdiff_t kind = d < lead ? BATCH : strchr(letters, form->axes[d - lead]) - letters;
        layout->sizes[kind] = tensor->shape[d];
        layout->strides[kind] = extent->strides[d] / bytes;
    }
    bool has_rest = false;
    layout->rest = layout->sizes[CHANNELS];
    for (const topsel_preset_part *part = form->parts; part->channels; ++part) {
        has_rest |= part->channels == TOPSEL_REST;
        layout->rest -= TOPSEL_MAX(part->channels, 0);
    }
    return has_rest ? layout->rest > 0 : layout->rest == 0;
}

static bool has_rows(const topsel_preset_input *form) {
    return form->parts[0].target != TOPSEL_PART_IMAGE;
}

static bool agrees(const input_layout *layout, const input_layout *scores) {
    return memcmp(&layout->sizes[ROWS], &scores->sizes[ROWS], 3 * sizeof *layout->sizes) == 0 &&
           (layout->sizes[CLASSES] == 1 || layout->sizes[CLASSES] == scores->rest);
}

static topsel_status refuse_shape(const binding *bound, const topsel_preset_input *input,
                                  const topsel_head_tensor *given) {
    const int64_t *sizes = bound->scores.sizes;
    char where[160] = "";
    if (bound->scores_name && strchr(input->axes, 'H'))
        snprintf(where, sizeof where, ", where \"%s\" has H = %" PRId64 " and W = %" PRId64,
                 bound->scores_name, sizes[HEIGHT], sizes[WIDTH]);
    else if (bound->scores_name && has_rows(input))
        snprintf(where, sizeof where, ", where \"%s\" has N = %" PRId64 " and C = %" PRId64,
                 bound->scores_name, sizes[ROWS], TOPSEL_MAX(bound->scores.rest, 1));
    return TOPSEL_FAIL(TOPSEL_ERROR_ARGUMENT, "tensor \"%s\" has shape %s, but must be %s%s",
                       given->name,
                       topsel_print_shape(given->tensor.rank, given->tensor.shape).text,
                       input->tensor.shape, where);
}

/* Moves `*form` on to the one of its input that the tensor has. Where [N, C, 4] could also be
 * [batch, N, 4], it has a batch axis if the scores do. */
static topsel_status choose_form(const binding *bound, const topsel_head_tensor *given,
                                 const topsel_preset_input **form, input_layout *layout) {
    topsel_form checked;
    topsel_extent extent;
    TOPSEL_TRY(topsel_form_of(given->name, &given->tensor, 1, TOPSEL_MAX_RANK, &checked));
    TOPSEL_TRY(topsel_extent_of(given->name, &checked, NULL, &extent));
    const topsel_preset_input *input = *form;
    for (int strict = bound->scores_name != NULL; strict >= 0; --strict) {
        for (*form = input; *form == input || ((*form)->axes && !(*form)->tensor.shape); ++*form) {
            if (fits(*form, &given->tensor, &extent, layout) &&
                (!bound->scores_name || !has_rows(input) || agrees(layout, &bound->scores)) &&
                (!strict || layout->batched == bound->scores.batched))
                return TOPSEL_OK;
        }
    }
    return refuse_shape(bound, input, given);
}

/* A batch of 1 is shared by all the images. */
static topsel_status agree_on_batch(binding *bound, const topsel_preset_input *input,
                                    const char *name, int64_t batch) {
    if (batch != 1 && !bound->batch_source) {
        bound->batch_source = name;
        bound->head->batch = batch;
    }
    TOPSEL_REQUIRE(batch == 1 || batch == bound->head->batch,
                   "tensor \"%s\" has a batch of %" PRId64
                   ", but must be %s, where \"%s\" has a batch of %" PRId64,
                   name, batch, input->tensor.shape, bound->batch_source, bound->head->batch);
    return TOPSEL_OK;
}

static topsel_view *view_for(topsel_head *head, int segment, int target) {
    if (target == TOPSEL_PART_IMAGE)
        return &head->image;
    return target < TOPSEL_PART_EXTRA ? &head->segments[segment].views[target]
                                      : &head->segments[segment].extras[target - TOPSEL_PART_EXTRA];
}

/* A size that every segment must agree on. */
static topsel_status share(const char *name, int segment, int64_t channels, int32_t *shared) {
    TOPSEL_REQUIRE(!segment || *shared == channels,
                   "tensor \"%s\" has %" PRId64
                   " classes or channels where the first segment has %d",
                   name, channels, *shared);
    *shared = (int32_t)channels;
    return TOPSEL_OK;
}

static topsel_status count_channels(const binding *bound, int segment, int target, const char *name,
                                    int64_t channels) {
    topsel_head *head = bound->head;
    if (target == TOPSEL_FIELD_SCORES) {
        head->segments[segment].classes = (int32_t)channels;
        return bound->preset->tasks ? TOPSEL_OK
                                    : share(name, segment, channels, &head->segments[0].classes);
    }
    if (target == TOPSEL_FIELD_DIRECTION)
        return share(name, segment, channels, &head->direction_bins);
    if (target >= TOPSEL_PART_EXTRA && target < TOPSEL_PART_IMAGE)
        return share(name, segment, channels, &head->extra_channels[target - TOPSEL_PART_EXTRA]);
    return TOPSEL_OK;
}

static topsel_status bind_tensor(binding *bound, const topsel_preset_input *input, int segment,
                                 const topsel_head_tensor *given) {
    const topsel_preset_input *form = input;
    input_layout layout;
    TOPSEL_TRY(choose_form(bound, given, &form, &layout));
    TOPSEL_TRY(agree_on_batch(bound, input, given->name, layout.sizes[BATCH]));
    const int64_t *sizes = layout.sizes, *strides = layout.strides;
    if (!bound->scores_name) {
        bound->scores = layout;
        bound->scores_name = given->name;
        topsel_segment *made = &bound->head->segments[segment];
        made->rows = sizes[ROWS] * sizes[HEIGHT] * sizes[WIDTH];
        made->grid_width = strchr(form->axes, 'W') ? (int32_t)sizes[WIDTH] : 0;
        made->grid_height = strchr(form->axes, 'H') ? (int32_t)sizes[HEIGHT] : 0;
    }
    int64_t first = 0;
    for (const topsel_preset_part *part = form->parts; part->channels; ++part) {
        topsel_view *view = view_for(bound->head, segment, part->target);
        TOPSEL_REQUIRE(!view->tensor, "tensors \"%s\" and \"%s\" give the same numbers",
                       view->tensor, given->name);
        const int64_t channels = part->channels == TOPSEL_REST ? layout.rest : part->channels;
        *view =
            (topsel_view){given->name,
                          layout.origin + first * strides[CHANNELS],
                          strides[BATCH],
                          strides[ROWS] + strides[WIDTH],
                          channels > 1 ? strides[CHANNELS] : strides[CLASSES],
                          sizes[HEIGHT] > 1 ? strides[HEIGHT] - sizes[WIDTH] * strides[WIDTH] : 0};
        TOPSEL_TRY(count_channels(bound, segment, part->target, given->name, channels));
        first += channels;
    }
    return TOPSEL_OK;
}

static topsel_status refuse_missing(const binding *bound, const topsel_preset_tensor *input,
                                    int segment) {
    char number[16] = "";
    if (input->per_segment && bound->head->segment_count > 1)
        snprintf(number, sizeof number, "_%d", segment);
    return TOPSEL_FAIL(TOPSEL_ERROR_ARGUMENT, "preset %s needs a tensor \"%s%s\" of shape %s",
                       bound->preset->name, input->name, number, input->shape);
}

/* Names the input that comes nearest to what the caller has given. Every segment needs the extras
 * that any has. */
static topsel_status check_complete(const binding *bound, int segment) {
    topsel_head *head = bound->head;
    const topsel_preset_input *inputs = bound->preset->inputs;
    for (const topsel_preset_input *input = inputs; input->axes; ++input) {
        const int extra = input->parts[0].target - TOPSEL_PART_EXTRA;
        bool needed = !input->tensor.optional;
        for (int s = 0; extra >= 0 && extra < TOPSEL_MAX_EXTRAS && s < head->segment_count; ++s)
            needed |= head->segments[s].extras[extra].tensor != NULL;
        int parts = 0, found = 0, lacking = 0;
        for (; input->parts[parts].channels; ++parts) {
            const bool there = view_for(head, segment, input->parts[parts].target)->tensor;
            found += there;
            lacking = there ? lacking : input->parts[parts].target;
        }
        if (!input->tensor.shape || !needed || found == parts)
            continue;
        const topsel_preset_input *named = input;
        for (const topsel_preset_input *other = inputs; found && other->axes; ++other)
            named = other->parts[0].target == lacking && other->tensor.shape ? other : named;
        return refuse_missing(bound, &named->tensor, segment);
    }
    return TOPSEL_OK;
}

static topsel_status bind_segment(binding *bound, int segment) {
    const topsel_head *head = bound->head;
    bound->scores_name = NULL;
    for (const topsel_preset_input *input = bound->preset->inputs; input->axes; ++input) {
        for (int i = 0; input->tensor.shape && i < head->tensor_count; ++i)
            if (segment_of(&input->tensor, head->tensors[i].name) == segment)
                TOPSEL_TRY(bind_tensor(bound, input, segment, &head->tensors[i]));
        if (!bound->scores_name)
            return refuse_missing(bound, &input->tensor, segment);
    }
    return TOPSEL_OK;
}

topsel_status topsel_bind_preset_tensors(topsel_head *head, const topsel_preset *preset) {
    binding bound = {.head = head, .preset = preset};
    TOPSEL_TRY(topsel_check_head_tensors(head->tensors, head->tensor_count));
    TOPSEL_TRY(count_segments(head, preset));
    for (int segment = 0; segment < head->segment_count; ++segment)
        TOPSEL_TRY(bind_segment(&bound, segment));
    for (int segment = 0; segment < head->segment_count; ++segment)
        TOPSEL_TRY(check_complete(&bound, segment));
    return TOPSEL_OK;
}
