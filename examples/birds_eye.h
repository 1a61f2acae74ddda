/* Draws a part of a lidar scene from above, as SVG. */
#ifndef BIRDS_EYE_H
#define BIRDS_EYE_H

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

enum { VIEW_WIDTH = 48, VIEW_HEIGHT = 24, PIXELS_A_METRE = 19 };

/* Boxes are x y z dx dy dz yaw. Apollo's yaw turns clockwise from above, as SVG's angles do. */
static void draw_boxes(FILE *out, const float *boxes, int count, const char *style) {
    fprintf(out, "<g fill='none' %s>\n", style);
    for (const float *box = boxes; box < boxes + 7 * count; box += 7) {
        const double x = box[0], y = -box[1], dx = box[3], dy = box[4];
        if (fabs(x) < VIEW_WIDTH / 2.0 + dy && fabs(y) < VIEW_HEIGHT / 2.0 + dy)
            fprintf(out,
                    "<rect x='%.2f' y='%.2f' width='%.2f' height='%.2f' "
                    "transform='rotate(%.0f %.2f %.2f)'/>\n",
                    x - dx / 2, y - dy / 2, dx, dy, box[6] * 57.29578, x, y);
    }
    fputs("</g>\n", out);
}

/* Returns whether the file was written. */
static bool draw_birds_eye(const char *path, const float *candidates, int passed, const float *kept,
                           int count) {
    FILE *out = fopen(path, "w");
    if (!out)
        return false;
    const int left = -VIEW_WIDTH / 2, top = -VIEW_HEIGHT / 2;
    fprintf(
        out,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='%d %d %d %d'>\n"
        "<rect x='%d' y='%d' width='%d' height='%d' fill='#10161f'/>\n",
        VIEW_WIDTH * PIXELS_A_METRE, VIEW_HEIGHT * PIXELS_A_METRE, left, top, VIEW_WIDTH,
        VIEW_HEIGHT, left, top, VIEW_WIDTH, VIEW_HEIGHT);
    for (int radius = 5; radius < VIEW_WIDTH * 2 / 3; radius += 5)
        fprintf(out, "<circle r='%d' fill='none' stroke='#263140' stroke-width='0.05'/>\n", radius);
    draw_boxes(out, candidates, passed,
               "stroke='#58a6ff' stroke-opacity='0.4' stroke-width='0.04'");
    draw_boxes(out, kept, count, "stroke='#ffb000' stroke-width='0.1'");
    fprintf(out,
            "<g font-family='sans-serif' font-size='14' transform='translate(%d %d) scale(%.4f)'>\n"
            "<rect y='-26' width='%d' height='26' fill='#1c2530'/>\n"
            "<text x='12' y='-8' fill='#58a6ff'>%d candidates</text>\n"
            "<text x='150' y='-8' fill='#ffb000'>%d kept</text>\n"
            "<text x='240' y='-8' fill='#8b98a8'>The middle of the scene, with a ring every 5 "
            "m</text>\n"
            "</g>\n</svg>\n",
            left, -top, 1.0 / PIXELS_A_METRE, VIEW_WIDTH * PIXELS_A_METRE, passed, count);
    const bool failed = ferror(out);
    return fclose(out) == 0 && !failed;
}

#endif
