/* Top-k across machines. Each rank takes the best of its shard, all ranks exchange those, and each
 * merges them by their global indices. That gives exactly the one-device answer, ties included.
 *
 * usage: mpirun -n 2 mpi_topk [COUNT [K]] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <topsel/topsel.h>

/* Index -1 marks a slot that no element fills. */
typedef struct {
    float *values;
    int64_t *indices;
    int64_t count;
} scores;

static void must(topsel_status status) {
    if (status) {
        fprintf(stderr, "%s\n", topsel_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static scores new_scores(int64_t count) {
    const scores made = {calloc((size_t)count + 1, sizeof(float)),
                         calloc((size_t)count + 1, sizeof(int64_t)), count};
    if (!made.values || !made.indices)
        abort();
    return made;
}

/* Few distinct values, so that ties cross the shards. */
static scores make_shard(int64_t first, int64_t end) {
    const scores shard = new_scores(end - first);
    for (int64_t i = first; i < end; ++i) {
        shard.values[i - first] = (float)(i * 7919 % 1009);
        shard.indices[i - first] = i;
    }
    return shard;
}

/* Frees `input`. Without `by_indices`, ties go by position, and `first` is added to each. */
static scores best_of(topsel_context *context, scores input, int64_t k, bool by_indices,
                      int64_t first) {
    const scores best = new_scores(k);
    topsel_topk_options options;
    topsel_topk_options_init(&options);
    options.input = (topsel_tensor){TOPSEL_F32, 1, {input.count}, NULL};
    options.k = k;
    options.pad = true; /* a shard may be shorter than k */
    options.index_type = TOPSEL_I64;
    options.input_index_type = by_indices ? TOPSEL_I64 : 0;
    topsel_plan *plan;
    topsel_buffer workspace;
    must(topsel_topk_plan(context, &options, &plan));
    must(topsel_plan_alloc_workspace(plan, &workspace));

    topsel_topk_args args;
    topsel_topk_args_init(&args);
    const size_t n = (size_t)input.count, n_indices = by_indices ? n : 0;
    must(topsel_alloc(context, n * sizeof(float), &args.input.buffer));
    must(topsel_alloc(context, n_indices * sizeof(int64_t), &args.input_indices.buffer));
    must(topsel_alloc(context, (size_t)k * sizeof(float), &args.values.buffer));
    must(topsel_alloc(context, (size_t)k * sizeof(int64_t), &args.indices.buffer));
    must(topsel_write(context, args.input.buffer, input.values, n * sizeof(float), NULL));
    must(topsel_write(context, args.input_indices.buffer, input.indices,
                      n_indices * sizeof(int64_t), NULL));
    must(topsel_topk_run(plan, &args, workspace, NULL));
    must(topsel_read(context, best.values, args.values.buffer, args.values.buffer.size, NULL));
    must(topsel_read(context, best.indices, args.indices.buffer, args.indices.buffer.size, NULL));
    for (int64_t j = 0; j < k; ++j)
        best.indices[j] += best.indices[j] < 0 ? 0 : first;

    const topsel_buffer used[] = {args.input.buffer, args.input_indices.buffer, args.values.buffer,
                                  args.indices.buffer, workspace};
    for (int i = 0; i < 5; ++i)
        topsel_free(context, used[i]);
    topsel_plan_destroy(plan);
    free(input.values);
    free(input.indices);
    return best;
}

/* Shards grow with the rank, so that a small count leaves the first short or empty. */
static int64_t shard_start(int64_t count, int rank, int ranks) {
    return count * rank * rank / ranks / ranks;
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int64_t count = argc > 1 ? strtoll(argv[1], NULL, 10) : 100000;
    const int k = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 250;
    topsel_context *context;
    must(topsel_context_create(NULL, &context));

    const int64_t first = shard_start(count, rank, ranks),
                  end = shard_start(count, rank + 1, ranks);
    const scores own = best_of(context, make_shard(first, end), k, false, first);
    const scores all = new_scores((int64_t)k * ranks);
    MPI_Allgather(own.values, k, MPI_FLOAT, all.values, k, MPI_FLOAT, MPI_COMM_WORLD);
    MPI_Allgather(own.indices, k, MPI_INT64_T, all.indices, k, MPI_INT64_T, MPI_COMM_WORLD);
    const scores merged = best_of(context, all, k, true, 0);

    const scores alone = best_of(context, make_shard(0, count), k, false, 0);
    int wrong = 0;
    for (int j = 0; j < k; ++j)
        wrong += merged.indices[j] != alone.indices[j] || merged.values[j] != alone.values[j];
    printf("rank %d of %d: %d of %d results differ from one device's\n", rank, ranks, wrong, k);

    const scores results[] = {own, merged, alone};
    for (int i = 0; i < 3; ++i) {
        free(results[i].values);
        free(results[i].indices);
    }
    topsel_context_destroy(context);
    MPI_Finalize();
    return wrong != 0;
}
