/**
 * @file fpindex_backend.h
 * @brief The interface between the index and an indexing method.
 *
 * A backend turns prints into sections, and a query into a shortlist. It links nothing: memory,
 * threads, prints and the file all come through the tables that it is handed. Tables begin with
 * their size, and later releases only append to them.
 *
 * A backend's functions run on the thread that called the library, or on a worker during a batch.
 * Any number of them may share one model at the same time. Its answers must not depend on the
 * number of workers, the SIMD level or how the prints are split into segments.
 */
#ifndef FPINDEX_BACKEND_H
#define FPINDEX_BACKEND_H

#include "fpindex.h"

#ifdef __cplusplus
extern "C" {
#endif

/** @defgroup backend Backends
 * @{ */

/** Instruction sets that kernels may use. */
enum fpi_simd_level {
    FPI_SIMD_PORTABLE = 0, /**< The compiler's baseline. */
    FPI_SIMD_NEON = 1,     /**< Advanced SIMD on 64-bit Arm. */
    FPI_SIMD_AVX2 = 2,     /**< AVX2, BMI1, BMI2 and POPCNT. */
    FPI_SIMD_AVX512 = 3    /**< Those, and AVX-512 F, BW, DQ, VL, VBMI and VPOPCNTDQ. */
};

/** A minutia as the index keeps it. */
typedef struct fpi_point {
    int16_t x;       /**< Whole pixels from the left. */
    int16_t y;       /**< Whole pixels from the top. */
    uint16_t angle;  /**< 65536 to the turn. */
    uint8_t quality; /**< 1 to 100, or 0 if unknown. */
    uint8_t type;    /**< For a minutia, ::fpi_minutia_type. For a core, 1 if it has an angle. */
} fpi_point;

/** A borrowed print, within ::fpi_print_limit. Unsearchable prints come with no minutiae. */
typedef struct fpi_print_view {
    const fpi_point *minutiae;           /**< In the caller's order. */
    const fpi_point *cores;              /**< In the caller's order. */
    const fpi_ridge_count *ridge_counts; /**< Each names two of the minutiae. */
    uint32_t minutia_count;              /**< The length of `minutiae`. */
    uint32_t core_count;                 /**< The length of `cores`. */
    uint32_t ridge_count_count;          /**< The length of `ridge_counts`. */
    uint8_t impression;                  /**< See ::fpi_impression. */
    uint8_t finger;                      /**< The finger position. */
} fpi_print_view;

/** Segments: all that a search looks at, or those that a build may take over from. */
typedef struct fpi_gallery fpi_gallery;

/** The prints of a sample or of a new segment. */
typedef struct fpi_print_source fpi_print_source;
/** @copybrief fpi_print_source */
struct fpi_print_source {
    uint32_t size;  /**< The size of this table. */
    uint32_t count; /**< How many prints there are. */
    /** Lends print @p number for the rest of the call. Any thread, any order, any number of times.
     */
    void (*get)(const fpi_print_source *source, uint32_t number, fpi_print_view *print);
    /**
     * NULL, or with ::FPI_BACKEND_REUSES, segments of the same model that hold some of the prints.
     * They have passed their checksums and the deep `validate`. Nothing of their other prints may
     * be written, as those may have been erased.
     */
    const fpi_gallery *earlier;
    /** With `earlier`, each print's slot there, or `UINT32_MAX` if it has none. */
    const uint32_t *earlier_slots;
};

/** One step of a parallel loop. No two steps with the same @p worker run at once. */
typedef void (*fpi_task_fn)(void *argument, size_t item, uint32_t worker);

/** Memory, threads and cancellation. */
typedef struct fpi_host fpi_host;
/** @copybrief fpi_host */
struct fpi_host {
    uint32_t size;       /**< The size of this table. */
    uint32_t simd_level; /**< The best ::fpi_simd_level that may be used. */
    uint32_t workers;    /**< Workers are numbered below this. Constant for the life of a query. */
    /**
     * Returns @p bytes of uninitialised memory aligned to 64, or NULL with @p error filled. Any
     * thread.
     */
    void *(*allocate)(const fpi_host *host, size_t bytes, fpi_error *error);
    /** Frees @p block, which may be NULL. Any thread. */
    void (*release)(const fpi_host *host, void *block);
    /** Runs @p task for each item below @p count, in no fixed order, and waits for all. */
    void (*parallel_for)(const fpi_host *host, size_t count, fpi_task_fn task, void *argument);
    /**
     * Reports the @p fraction of the call that is done. Not from inside a task. Any status but
     * ::FPI_OK means that the call was cancelled and must return that status.
     */
    fpi_status (*progress)(const fpi_host *host, double fraction, fpi_error *error);
    /** Like `progress`, but reports nothing. Any thread; cheap enough for every task. */
    fpi_status (*check_stop)(const fpi_host *host, fpi_error *error);
};

/** Where training puts its model, and building its sections. Not for use inside a task. */
typedef struct fpi_sink fpi_sink;
/** @copybrief fpi_sink */
struct fpi_sink {
    uint32_t size; /**< The size of this table. */
    /** Appends @p count @p bytes to the model, or to the current section. */
    fpi_status (*write)(fpi_sink *sink, const void *bytes, size_t count, fpi_error *error);
    /** Ends the current section and starts the next. Building begins in section 0. */
    fpi_status (*next_section)(fpi_sink *sink, fpi_error *error);
};

/** Limits of the interface. */
enum fpi_backend_limit {
    FPI_MAX_SECTIONS = 16,  /**< Sections per backend and segment. */
    FPI_SECTION_SLACK = 256 /**< Bytes of any value that may be read past a section's end. */
};

/** Bytes that a backend wrote. Aligned to 8, and to 64 in a mapped file. */
typedef struct fpi_section {
    const uint8_t *bytes; /**< Not to be trusted: the file may be damaged. */
    uint64_t size;        /**< How many. */
} fpi_section;

/** A backend's part of one segment. */
typedef struct fpi_segment {
    uint32_t first_slot;         /**< A print's slot is this plus its number in the segment. */
    uint32_t print_count;        /**< How many prints the segment holds. */
    uint32_t section_count;      /**< The length of `sections`. */
    const fpi_section *sections; /**< In the order written. */
} fpi_segment;

/** @copybrief fpi_gallery */
struct fpi_gallery {
    uint32_t size;               /**< The size of this table. */
    uint32_t slot_count;         /**< The prints of all segments. */
    uint32_t segment_count;      /**< The length of `segments`. */
    const fpi_segment *segments; /**< By rising slot. */
    /** Bit `slot % 64` of word `slot / 64` is set if the print may be returned. NULL: all may. */
    const uint64_t *eligible;
    uint32_t eligible_count; /**< How many may be returned. */
};

/** A backend's own setting, from fpi_options_set_setting(). */
typedef struct fpi_setting {
    char name[32];  /**< Terminated. */
    char value[32]; /**< Terminated. */
} fpi_setting;

/** A query and its options. */
typedef struct fpi_probe {
    uint32_t size;               /**< The size of this table. */
    uint32_t latent;             /**< 1 for a latent. */
    uint32_t rotation;           /**< The most degrees either way, 0 to 180. */
    uint32_t effort;             /**< One of ::fpi_effort, never exhaustive. */
    const fpi_print_view *print; /**< Valid until the query is prepared again or released. */
    uint32_t seeks_latents;      /**< 1 if the eligible prints are latents and the query is not. */
} fpi_probe;

/**
 * A shortlisted print, with a hint for the verifier: the query, turned by `rotation`, fits the
 * print with its point (`query_x`, `query_y`) on the print's point (`print_x`, `print_y`). Points
 * are measured from each print's middle: the mean of its minutiae, rounded down.
 */
typedef struct fpi_hit {
    double score;      /**< Higher is more alike. Unless final, about the log odds of a mate. */
    uint32_t slot;     /**< Which print. */
    int16_t query_x;   /**< See above. */
    int16_t query_y;   /**< See above. */
    int16_t print_x;   /**< See above. */
    int16_t print_y;   /**< See above. */
    uint16_t rotation; /**< The print's angles less the query's, 65536 to the turn. */
    uint16_t reserved; /**< 0. */
} fpi_hit;

/** Bits of fpi_backend::flags. */
enum fpi_backend_flag {
    FPI_BACKEND_FINAL_SCORES = 1, /**< Scores are ranked as they are: no hints, no verifier. */
    FPI_BACKEND_LEARNS = 2,       /**< Training reads the sample. */
    FPI_BACKEND_ROUGH = 4, /**< Mates often rank low in its shortlist, so more of it is checked. */
    FPI_BACKEND_REUSES = 8 /**< `build` can take over from fpi_print_source::earlier. */
};

/** One profile of one indexing method. */
typedef struct fpi_backend {
    uint32_t size;       /**< The size of this table. */
    uint32_t version;    /**< Of the model's and the sections' layout. */
    const char *name;    /**< At most 31 bytes. */
    const char *profile; /**< At most 31 bytes. */
    uint32_t flags;      /**< A set of ::fpi_backend_flag. */
    /** The most prints in one segment. */
    uint32_t max_segment_prints;
    /** Returns at least what @p print adds to the working memory of `build`, in bytes. */
    size_t (*build_cost)(const void *model, const fpi_print_view *print);

    /** Checks the @p settings, learns from @p sample (which may be empty) and writes a model. */
    fpi_status (*train)(const fpi_host *host, const fpi_setting *settings, uint32_t setting_count,
                        const fpi_print_source *sample, fpi_sink *sink, fpi_error *error);
    /** Checks what `train` wrote and makes a @p model of it, quickly. The bytes outlive it. */
    fpi_status (*load)(const fpi_host *host, fpi_section bytes, void **model, fpi_error *error);
    /** Frees a @p model. */
    void (*unload)(const fpi_host *host, void *model);
    /** Writes the model's settings to @p text as `name=value` with spaces between. May be NULL. */
    void (*describe)(const void *model, char *text, size_t capacity);

    /** Writes the sections of a segment that holds @p prints. */
    fpi_status (*build)(const fpi_host *host, const void *model, const fpi_print_source *prints,
                        fpi_sink *sink, fpi_error *error);
    /**
     * Checks a @p segment: on opening, only what does not grow with the gallery; if @p deep is 1,
     * everything. `search` must stay within bounds on any segment that passed the first check.
     */
    fpi_status (*validate)(const fpi_host *host, const void *model, const fpi_segment *segment,
                           uint32_t deep, fpi_error *error);

    /**
     * Readies @p query for @p probe. It points to NULL, or to a query of the same model to reuse.
     * Whatever it points to afterwards, even on failure, is given to `release_query` in the end.
     * A probe that yields nothing to look up is ::FPI_ERROR_UNSEARCHABLE.
     */
    fpi_status (*prepare)(const fpi_host *host, const void *model, const fpi_probe *probe,
                          void **query, fpi_error *error);
    /**
     * Finds the eligible prints that score best: @p wanted of them and all that tie with the last,
     * or as many as scored at all. With final scores, each print comes once and more than
     * @p wanted may come. The @p hits are in any order, and belong to @p query until its next use.
     */
    fpi_status (*search)(const fpi_host *host, const void *model, void *query,
                         const fpi_gallery *gallery, uint32_t wanted, const fpi_hit **hits,
                         size_t *hit_count, fpi_error *error);
    /** Frees a @p query. */
    void (*release_query)(const fpi_host *host, void *query);
} fpi_backend;

/**
 * Makes @p backend known to @p context, beside the built-in ones. The table is not copied and must
 * outlive the context. No other thread may use the context meanwhile.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_context_register(fpi_context *context, const fpi_backend *backend,
                                        fpi_error *error);

/**
 * What a plug-in exports, for fpi_context_load_plugin(). The library itself has no such function.
 *
 * @return The plug-in's backends, followed by NULL.
 */
FPI_API const fpi_backend *const *fpi_plugin_backends(void);

/** @} */

#ifdef __cplusplus
}
#endif

#endif
