/* Motion prediction's polyline selection: for each agent, the 768 map polylines nearest to it.
 *
 * usage: polylines [COUNT]   (6144 by default; any count works, fewer than 768 too) */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <topsel/topsel.h>

enum { AGENTS = 4, NEAREST = 768, POINTS = 20, FEATURES = 9 };

typedef float polyline[POINTS][FEATURES]; /* x and y first, in the agent's frame */
typedef uint8_t point_mask[POINTS];

static void must(topsel_status status) {
    if (status) {
        fprintf(stderr, "%s\n", topsel_last_error());
        exit(1);
    }
}

static topsel_data on_device(topsel_context *context, const void *from, size_t size) {
    topsel_data data = {0};
    must(topsel_alloc(context, size, &data.buffer));
    if (from)
        must(topsel_write(context, data.buffer, from, size, NULL));
    return data;
}

/* Straight lanes all over 400 m of map. One in 21 has no valid point. */
static void make_lane(size_t number, polyline points, point_mask valid) {
    const float x = 200 * sinf((float)number * 0.7F), y = 200 * cosf((float)number * 1.3F);
    for (size_t p = 0; p < POINTS; ++p) {
        points[p][0] = x + (float)p;
        points[p][1] = y;
        valid[p] = p < number % (POINTS + 1);
    }
}

/* To the mean of the valid points. Without any, it must rank last, so it is not 0. In a real stack
 * this is the tail of the kernel that moves the map into each agent's frame. */
static float distance_of(polyline points, const point_mask valid) {
    float x = 0, y = 0, count = 0;
    for (int p = 0; p < POINTS; ++p) {
        x += valid[p] ? points[p][0] : 0;
        y += valid[p] ? points[p][1] : 0;
        count += valid[p] ? 1.0F : 0.0F;
    }
    return count > 0 ? hypotf(x / count, y / count) : INFINITY;
}

/* Two plans, and for each frame two runs: `inputs` are the distances, polylines and masks. */
static void select_nearest(topsel_context *context, int64_t count, const topsel_data inputs[3],
                           const topsel_data outputs[2]) {
    topsel_topk_options nearest;
    topsel_topk_options_init(&nearest);
    nearest.input = (topsel_tensor){TOPSEL_F32, 2, {AGENTS, count}, NULL};
    nearest.k = NEAREST;
    nearest.largest = false;
    nearest.pad = true; /* a short map gives index -1, which gathers as zeros */
    topsel_gather_options rows;
    topsel_gather_options_init(&rows);
    rows.indices = (topsel_tensor){TOPSEL_I32, 2, {AGENTS, NEAREST}, NULL};
    rows.tables = (topsel_tensor[]){{TOPSEL_F32, 4, {AGENTS, count, POINTS, FEATURES}, NULL},
                                    {TOPSEL_U8, 3, {AGENTS, count, POINTS}, NULL}};
    rows.table_count = 2;
    topsel_plan *topk, *gather;
    topsel_buffer workspace;
    must(topsel_topk_plan(context, &nearest, &topk));
    must(topsel_gather_plan(context, &rows, &gather));
    must(topsel_plan_alloc_workspace(topk, &workspace));

    topsel_topk_args ranked;
    topsel_gather_args picked;
    topsel_topk_args_init(&ranked);
    topsel_gather_args_init(&picked);
    ranked.input = inputs[0];
    ranked.indices = picked.indices = on_device(context, NULL, sizeof(int32_t[AGENTS][NEAREST]));
    picked.tables = inputs + 1;
    picked.outputs = outputs;
    must(topsel_topk_run(topk, &ranked, workspace, NULL));
    must(topsel_gather_run(gather, &picked, workspace, NULL));

    must(topsel_wait(context, NULL));
    topsel_free(context, ranked.indices.buffer);
    topsel_free(context, workspace);
    topsel_plan_destroy(topk);
    topsel_plan_destroy(gather);
}

static int compare(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

int main(int argc, char **argv) {
    static polyline near_points[AGENTS][NEAREST];
    static point_mask near_valid[AGENTS][NEAREST];
    const size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 6144, total = AGENTS * count;
    polyline *points = calloc(total, sizeof *points);
    point_mask *valid = calloc(total, sizeof *valid);
    float *distances = calloc(total, sizeof *distances);
    if (!points || !valid || !distances)
        abort();
    for (size_t i = 0; i < total; ++i) {
        make_lane(i, points[i], valid[i]);
        distances[i] = distance_of(points[i], valid[i]);
    }

    topsel_context *context;
    must(topsel_context_create(NULL, &context));
    const topsel_data tensors[] = {on_device(context, distances, total * sizeof *distances),
                                   on_device(context, points, total * sizeof *points),
                                   on_device(context, valid, total * sizeof *valid),
                                   on_device(context, NULL, sizeof near_points),
                                   on_device(context, NULL, sizeof near_valid)};
    select_nearest(context, (int64_t)count, tensors, tensors + 3);
    must(topsel_read(context, near_points, tensors[3].buffer, sizeof near_points, NULL));
    must(topsel_read(context, near_valid, tensors[4].buffer, sizeof near_valid, NULL));

    int wrong = 0;
    for (size_t agent = 0; agent < AGENTS; ++agent) {
        float *own = distances + agent * count;
        qsort(own, count, sizeof *own, compare);
        for (size_t j = 0; j < NEAREST; ++j)
            wrong += distance_of(near_points[agent][j], near_valid[agent][j]) !=
                     (j < count ? own[j] : INFINITY);
        printf("agent %zu: the nearest of %zu polylines is %.1f m away\n", agent, count,
               distance_of(near_points[agent][0], near_valid[agent][0]));
    }
    for (int i = 0; i < 5; ++i)
        topsel_free(context, tensors[i].buffer);
    topsel_context_destroy(context);
    free(points);
    free(valid);
    free(distances);
    return wrong != 0;
}
