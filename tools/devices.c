#include "tool.h"

#include <inttypes.h>

int run_devices(int argc, char **argv) {
    static const struct option options[] = {COMMON_OPTIONS};
    next_option(
        argc, argv, options,
        "usage: topsel devices\n\nLists the usable devices, and marks the default with *.\n\n");
    refuse_operands(argc, argv, 0);
    topsel_context *context;
    const topsel_status status = topsel_context_create(NULL, &context);
    const char *default_id = context ? topsel_context_device(context)->id : "";
    json_t *list = json_array();
    const topsel_device *device;
    for (size_t i = 0; (device = topsel_device_at(i)); ++i) {
        const bool is_default = strcmp(device->id, default_id) == 0;
        const bool shuffle = device->capabilities & TOPSEL_CAPABILITY_SHUFFLE;
        const bool divide = device->capabilities & TOPSEL_CAPABILITY_EXACT_DIVIDE;
        const bool early = device->capabilities & TOPSEL_CAPABILITY_EARLY_START;
        const bool serial = device->capabilities & TOPSEL_CAPABILITY_SERIAL;
        json_array_append_new(
            list, json_pack("{ss ss sb sb sI sI sI sI s{sb sb sb sb}}", "id", device->id, "name",
                            device->name, "default", is_default, "gpu", device->is_gpu,
                            "compute_units", (json_int_t)device->compute_units, "local_memory",
                            (json_int_t)device->local_memory, "max_group_size",
                            (json_int_t)device->max_group_size, "max_allocation",
                            (json_int_t)device->max_allocation, "capabilities", "shuffle", shuffle,
                            "exact_divide", divide, "early_start", early, "serial", serial));
        if (!json_wanted)
            printf("%c %-10s%s\n            %s, %u compute units, %" PRIu64
                   " KiB local, groups up to %u%s%s%s%s\n",
                   is_default ? '*' : ' ', device->id, device->name, device->is_gpu ? "GPU" : "CPU",
                   device->compute_units, device->local_memory / 1024, device->max_group_size,
                   shuffle ? ", shuffles" : "", divide ? ", exact division" : "",
                   early ? ", early starts" : "", serial ? ", serial work-items" : "");
    }
    finish_json(list);
    topsel_context_destroy(context);
    require(status);
    return EXIT_SUCCESS;
}
