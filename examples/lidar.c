/* A PointPillars head of 1.3 million anchors goes in, and final boxes come out.
 * usage: lidar [PICTURE.svg] */
#include "birds_eye.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <topsel/topsel.h>

enum { SIDE = 468, PER_CELL = 6, ANCHORS = SIDE * SIDE * PER_CELL, OBJECTS = 150, MAX_OUT = 4096 };

/* What the network would leave in device memory. */
static float scores[ANCHORS][3], deltas[ANCHORS][7], directions[ANCHORS][2], anchors[ANCHORS][7];

static struct {
    float boxes[MAX_OUT][7], scores[MAX_OUT];
    int32_t labels[MAX_OUT], count, passed;
} found;

static void check(topsel_status status) {
    if (status != TOPSEL_OK) {
        fprintf(stderr, "topsel: %s\n", topsel_last_error());
        exit(EXIT_FAILURE);
    }
}

static float noise(void) {
    static uint32_t state = 1;
    state = state * 1664525U + 1013904223U;
    return (float)(state >> 8) / (1 << 24);
}

/* Each object raises the scores of the anchors in the cells round it, which point back at it. */
static void make_scene(void) {
    static const float sizes[3][3] = {
        {1.6F, 3.9F, 1.56F}, {0.6F, 0.8F, 1.73F}, {0.6F, 1.76F, 1.73F}};
    for (int i = 0; i < ANCHORS; ++i) {
        const int x = i / PER_CELL % SIDE - SIDE / 2, y = i / PER_CELL / SIDE - SIDE / 2;
        const float *size = sizes[i % PER_CELL / 2];
        const float anchor[7] = {0.32F * (float)x, 0.32F * (float)y,        -1.7F, size[0], size[1],
                                 size[2],          1.5708F * (float)(i % 2)};
        memcpy(anchors[i], anchor, sizeof anchor);
        scores[i][0] = scores[i][1] = scores[i][2] = -6 - 2 * noise();
        directions[i][1] = 1;
    }
    for (int object = 0; object < OBJECTS; ++object) {
        /* Each has a plot of its own, 20 cells a side. */
        const int x = 88 + object % 15 * 20 + (int)(noise() * 8);
        const int y = 140 + object / 15 * 20 + (int)(noise() * 8);
        const float yaw = 0.8F * noise() - 0.4F;
        for (int near = 0; near < 25; ++near) {
            const int dx = near % 5 - 2, dy = near / 5 - 2, label = object % 3;
            const int i = ((y + dy) * SIDE + x + dx) * PER_CELL + 2 * label + object % 2;
            const float diagonal = hypotf(anchors[i][3], anchors[i][4]);
            scores[i][label] = 4 * noise();
            deltas[i][0] = 0.08F * noise() - 0.32F * (float)dx / diagonal;
            deltas[i][1] = 0.08F * noise() - 0.32F * (float)dy / diagonal;
            deltas[i][6] = yaw + 0.15F * noise();
        }
    }
}

static topsel_buffer upload(topsel_context *context, const void *host, size_t size) {
    topsel_buffer buffer;
    check(topsel_alloc(context, size, &buffer));
    check(topsel_write(context, buffer, host, size, NULL));
    return buffer;
}

/* The part of `results` that mirrors one member of `found`. */
#define PART(results, member)                                                                      \
    (topsel_buffer) {                                                                              \
        (results).handle, (size_t)((char *)&found.member - (char *)&found), sizeof found.member    \
    }

static double microseconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* Filter-decode alone gives the candidates that NMS chose from. */
static void draw(const char *path, topsel_context *context, const topsel_head *head,
                 const topsel_buffer *inputs) {
    static float candidates[MAX_OUT][7];
    topsel_plan *plan;
    topsel_buffer workspace;
    topsel_detect_args args;
    topsel_detect_args_init(&args);
    args.tensors = inputs;
    check(topsel_alloc(context, sizeof candidates, &args.boxes.buffer));
    check(topsel_decode_plan(context, head, &plan));
    check(topsel_plan_alloc_workspace(plan, &workspace));
    check(topsel_decode_run(plan, &args, workspace, NULL));
    check(topsel_read(context, candidates, args.boxes.buffer, sizeof candidates, NULL));
    topsel_free(context, args.boxes.buffer);
    topsel_free(context, workspace);
    topsel_plan_destroy(plan);
    const int passed = found.passed < MAX_OUT ? found.passed : MAX_OUT;
    if (!draw_birds_eye(path, (const float *)candidates, passed, (const float *)found.boxes,
                        found.count)) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    printf("picture: %s\n", path);
}

int main(int argc, char **argv) {
    topsel_context *context;
    check(topsel_context_create(NULL, &context));
    printf("device: %s (%s)\n", topsel_context_device(context)->id,
           topsel_context_device(context)->name);

    /* Plan once. */
    const topsel_head_tensor tensors[] = {
        {"scores", .tensor = {TOPSEL_F32, 2, {ANCHORS, 3}, NULL}},
        {"boxes", .tensor = {TOPSEL_F32, 2, {ANCHORS, 7}, NULL}},
        {"directions", .tensor = {TOPSEL_F32, 2, {ANCHORS, 2}, NULL}},
        {"anchors", .tensor = {TOPSEL_F32, 2, {ANCHORS, 7}, NULL}}};
    topsel_head head;
    topsel_head_init(&head);
    check(topsel_head_preset(&head, "pointpillars-apollo", tensors, 4));
    head.max_out = MAX_OUT;
    topsel_plan *plan;
    topsel_buffer workspace;
    check(topsel_detect_plan(context, &head, &plan));
    check(topsel_plan_alloc_workspace(plan, &workspace));

    make_scene();
    const topsel_buffer inputs[] = {
        upload(context, scores, sizeof scores), upload(context, deltas, sizeof deltas),
        upload(context, directions, sizeof directions), upload(context, anchors, sizeof anchors)};
    const topsel_buffer results = upload(context, &found, sizeof found);
    topsel_detect_args args;
    topsel_detect_args_init(&args);
    args.tensors = inputs;
    args.boxes.buffer = PART(results, boxes);
    args.scores.buffer = PART(results, scores);
    args.labels.buffer = PART(results, labels);
    args.count.buffer = PART(results, count);
    args.passed.buffer = PART(results, passed);

    /* Run for each frame. A run only enqueues; the read waits for it. */
    check(topsel_detect_run(plan, &args, workspace, NULL));
    check(topsel_read(context, &found, results, sizeof found, NULL));
    printf("%d of %d anchors passed, and NMS kept %d boxes. The best:\n", found.passed, ANCHORS,
           found.count);
    printf("label  score        x       y       z      dx      dy      dz     yaw\n");
    for (int i = 0; i < found.count && i < 5; ++i) {
        printf("%5d  %.4f", found.labels[i], (double)found.scores[i]);
        for (int j = 0; j < 7; ++j)
            printf("%8.2f", (double)found.boxes[i][j]);
        printf("\n");
    }

    enum { RUNS = 50 };
    const double start = microseconds();
    for (int i = 0; i < RUNS; ++i)
        check(topsel_detect_run(plan, &args, workspace, NULL));
    check(topsel_wait(context, NULL));
    printf("time: %.0f microseconds a frame\n", (microseconds() - start) / RUNS);
    if (argc > 1)
        draw(argv[1], context, &head, inputs);

    for (int i = 0; i < 4; ++i)
        topsel_free(context, inputs[i]);
    topsel_free(context, results);
    topsel_free(context, workspace);
    topsel_plan_destroy(plan);
    topsel_context_destroy(context);
    return found.count == OBJECTS ? EXIT_SUCCESS : EXIT_FAILURE;
}
