/* Gathers whose shapes the seeded cases are too small for. */
#include "suite.h"

/* A group's rows span many images, or two at most, and a row has few scraps or many groups'. */
static void rows_of_any_width_cross_images_and_groups(void **state) {
    (void)state;
    skip_if_small();
    enum { ROWS = 50 };
    const int64_t shapes[][3] = {{700, 1, 1},  {90, 7, 9},   {3, 767, 2},  {3, 768, 20},
                                 {3, 2500, 3}, {2, 30, 599}, {2, 30, 724}, {2, 30, 88},
                                 {2, 3, 3077}, {2, 3, 12304}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; ++i) {
        const int64_t batch = shapes[i][0], picks = shapes[i][1];
        rig_start(rig, i);
        rig->scramble = false;
        rig_array *table = rig_new(rig, "table", TOPSEL_U8, RIG_SHAPE(batch, ROWS, shapes[i][2]));
        rig_array *indices = rig_new(rig, "indices", TOPSEL_I32, RIG_SHAPE(batch, picks));
        for (int64_t pick = 0; pick < batch * picks; ++pick)
            rig_set(indices, pick, rig_below(rig, ROWS + 2) - 1);
        assert_check(check_gather(rig, indices, &table, 1, 0));
    }
}

TEST_GROUP(gather, device_test(rows_of_any_width_cross_images_and_groups))
