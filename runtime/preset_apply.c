/* Turns a preset and the caller's tensors into a head. */
#include "head.h"
#include "presets.h"

/* A tensor as [batch, rows, channels], with strides in elements. */
typedef struct {
    int64_t batch, rows, channels;
    topsel_view first; /* of channel 0, whose class stride steps through the channels */
} input_layout;

typedef struct {
    const topsel_preset *preset;
    topsel_segment segment;
    topsel_view image;
    int64_t batch;
    const char *rows_source, *batch_source; /* the tensors that first gave these sizes */
} binding;

static bool has_scores(const topsel_preset_input *input) {
    return input->field_count && input->fields[input->field_count - 1] == TOPSEL_FIELD_SCORES;
}

/* Channels besides the classes. */
static int64_t fixed_channels(const topsel_preset_input *input) {
    if (input->layout == TOPSEL_IMAGE_INFO)
        return 6;
    return input->field_count - has_scores(input) + (input->fields[0] == TOPSEL_FIELD_DIRECTION);
}

static topsel_status read_layout(const topsel_preset_input *input, const topsel_tensor *tensor,
                                 input_layout *layout) {
    const int rank = input->layout <= TOPSEL_CHANNELS_FIRST ? 2 : 1, lead = tensor->rank - rank;
    const int row_axis = lead + (input->layout == TOPSEL_CHANNELS_FIRST);
    const int channel_axis = lead + (input->layout == TOPSEL_ROWS_FIRST);
    const bool has_rows = input->layout != TOPSEL_IMAGE_INFO;
    const bool has_channels = input->layout != TOPSEL_ROWS_ONLY;
    const bool ranked = lead == 0 || lead == 1;
    layout->channels = ranked && has_channels ? tensor->shape[channel_axis] : 1;
    TOPSEL_REQUIRE(ranked && (has_scores(input) ? layout->channels > fixed_channels(input)
                                                : layout->channels == fixed_channels(input)),
                   "tensor \"%s\" has shape %s, but must be %s", input->tensor.name,
                   topsel_print_shape(tensor->rank, tensor->shape).text, input->tensor.shape);
    topsel_form form;
    topsel_extent extent;
    TOPSEL_TRY(topsel_form_of(input->tensor.name, tensor, 1, TOPSEL_MAX_RANK, &form));
    TOPSEL_TRY(topsel_extent_of(input->tensor.name, &form, NULL, &extent));
    const int64_t bytes = form.element_bytes;
    layout->batch = lead ? tensor->shape[0] : 1;
    layout->rows = has_rows ? tensor->shape[row_axis] : -1;
    layout->first = (topsel_view){input->tensor.name, extent.origin / bytes,
                                  lead ? extent.strides[0] / bytes : 0,
                                  has_rows ? extent.strides[row_axis] / bytes : 0,
                                  has_channels ? extent.strides[channel_axis] / bytes : 0};
    return TOPSEL_OK;
}

/* A batch of 1 is shared by all the images. */
static topsel_status agree_on_sizes(binding *bound, const char *name, const input_layout *layout) {
    if (layout->rows >= 0 && !bound->rows_source) {
        bound->rows_source = name;
        bound->segment.rows = layout->rows;
    }
    if (layout->batch != 1 && !bound->batch_source) {
        bound->batch_source = name;
        bound->batch = layout->batch;
    }
    TOPSEL_REQUIRE(layout->rows < 0 || layout->rows == bound->segment.rows,
                   "tensor \"%s\" has N = %" PRId64 ", but \"%s\" has %" PRId64, name, layout->rows,
                   bound->rows_source, bound->segment.rows);
    TOPSEL_REQUIRE(layout->batch == 1 || layout->batch == bound->batch,
                   "tensor \"%s\" has a batch of %" PRId64 ", but \"%s\" has %" PRId64, name,
                   layout->batch, bound->batch_source, bound->batch);
    return TOPSEL_OK;
}

static topsel_status bind_tensor(binding *bound, const topsel_head_tensor *tensor) {
    const topsel_preset *preset = bound->preset;
    const topsel_preset_input *input = preset->inputs, *end = input + preset->input_count;
    while (input < end && strcmp(input->tensor.name, tensor->name) != 0)
        ++input;
    TOPSEL_REQUIRE(input < end, "preset %s takes no tensor named \"%s\"; its first is \"%s\"",
                   preset->name, tensor->name, preset->inputs[0].tensor.name);
    input_layout layout;
    TOPSEL_TRY(read_layout(input, &tensor->tensor, &layout));
    TOPSEL_TRY(agree_on_sizes(bound, input->tensor.name, &layout));
    if (input->layout == TOPSEL_IMAGE_INFO)
        bound->image = layout.first;
    if (has_scores(input))
        bound->segment.classes = (int32_t)(layout.channels - fixed_channels(input));
    for (int channel = 0; channel < input->field_count; ++channel) {
        const topsel_field field = input->fields[channel];
        topsel_view *view = &bound->segment.views[field];
        TOPSEL_REQUIRE(!view->tensor, "tensors \"%s\" and \"%s\" give the same numbers",
                       view->tensor, input->tensor.name);
        *view = layout.first;
        view->offset += channel * layout.first.class_stride;
        if (field != TOPSEL_FIELD_SCORES && field != TOPSEL_FIELD_DIRECTION)
            view->class_stride = 0;
    }
    return TOPSEL_OK;
}

/* Names an input of which nothing is bound, so that it is one that the caller can still add. */
static topsel_status check_complete(const binding *bound) {
    for (size_t i = 0; i < bound->preset->input_count; ++i) {
        const topsel_preset_input *input = &bound->preset->inputs[i];
        bool present = input->tensor.optional;
        for (int f = 0; f < input->field_count; ++f)
            present |= bound->segment.views[input->fields[f]].tensor != NULL;
        TOPSEL_REQUIRE(present, "preset %s needs a tensor \"%s\" of shape %s", bound->preset->name,
                       input->tensor.name, input->tensor.shape);
    }
    return TOPSEL_OK;
}

static void set_options(topsel_head *head, const topsel_preset *preset) {
    head->activation = preset->activation;
    head->mode = preset->mode;
    head->ignore = preset->ignore_first ? 0 : -1;
    head->threshold = preset->threshold;
    head->prior = preset->prior;
    head->coding = preset->coding;
    if (preset->weights[0] != 0)
        memcpy(head->weights, preset->weights, sizeof head->weights);
    head->anchor_form = preset->anchor_form;
    head->step = preset->step;
    head->yaw = preset->yaw;
    head->direction = preset->direction;
    head->pre_nms_max = preset->pre_nms_max ? preset->pre_nms_max : TOPSEL_UNLIMITED;
    head->stage_count = 1;
    head->stages[0].metric = preset->metric;
    head->stages[0].scope = preset->scope;
    head->stages[0].overlap = preset->overlap;
    head->max_out = preset->max_out ? preset->max_out : TOPSEL_UNLIMITED;
    head->clip = preset->clip;
    head->z_out = preset->z_out;
}

topsel_status topsel_head_preset(topsel_head *head, const char *preset,
                                 const topsel_head_tensor *tensors, int tensor_count) {
    TOPSEL_REQUIRE_STRUCT(head);
    TOPSEL_REQUIRE_POINTER(preset);
    binding bound = {
        .preset = topsel_find_preset(preset), .segment = {.cell = {1, 1}, .unit = 1}, .batch = 1};
    TOPSEL_REQUIRE(bound.preset, "preset is \"%s\", which topsel_preset_at() does not list",
                   preset);
    if (tensors || tensor_count)
        TOPSEL_TRY(topsel_check_head_tensors(tensors, tensor_count));
    if (tensors) {
        for (int i = 0; i < tensor_count; ++i)
            TOPSEL_TRY(bind_tensor(&bound, &tensors[i]));
        TOPSEL_TRY(check_complete(&bound));
    }

    topsel_head_init(head);
    head->tensors = tensors;
    head->tensor_count = tensor_count;
    head->batch = bound.batch;
    head->segments[0] = bound.segment;
    head->image = bound.image;
    set_options(head, bound.preset);
    return TOPSEL_OK;
}
