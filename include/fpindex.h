/**
 * @file fpindex.h
 * @brief Finds a fingerprint among millions, from minutiae alone.
 *
 * **Coordinates.** Lengths are pixels at 500 dpi, with the origin at the top left and y growing
 * downwards. Angles are degrees, counter-clockwise as seen on screen, with 0 pointing right.
 *
 * **Errors.** A call that can fail returns a status. It also fills its last argument, a
 * caller-owned ::fpi_error, unless that is NULL. Handles that a failed call would have returned
 * are set to NULL. The library never prints, exits or aborts.
 *
 * **Lifetimes.** A handle keeps alive whatever it needs, so handles may be released in any order.
 * Releasing NULL does nothing. Arrays and text that are passed in are copied unless the call says
 * otherwise.
 *
 * **Threads.** Each handle's entry says who may use it. There is no global state, and no thread
 * unless fpi_context_create() is asked for some.
 */
#ifndef FPINDEX_H
#define FPINDEX_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Marks an exported function. */
#if defined(__GNUC__)
#define FPI_API __attribute__((visibility("default")))
#else
#define FPI_API
#endif

/** @defgroup errors Errors and version
 * @{ */

/** One of ::fpi_status_code. */
typedef int32_t fpi_status;

/** The outcome of a call. Later releases may add codes. */
enum fpi_status_code {
    FPI_OK = 0,                  /**< Success. */
    FPI_ERROR_ARGUMENT = 1,      /**< An argument, option or setting is invalid. */
    FPI_ERROR_MEMORY = 2,        /**< An allocation failed or would pass the memory budget. */
    FPI_ERROR_IO = 3,            /**< A system call failed; see fpi_error::system_code. */
    FPI_ERROR_NO_SPACE = 4,      /**< The disk or the quota is full. */
    FPI_ERROR_EXISTS = 5,        /**< The file exists and replacing it was not asked for. */
    FPI_ERROR_FORMAT = 6,        /**< The input is truncated, malformed or of another kind. */
    FPI_ERROR_DAMAGED = 7,       /**< An index or centroids file fails its checks. */
    FPI_ERROR_VERSION = 8,       /**< The file was written by a newer release. */
    FPI_ERROR_LIMIT = 9,         /**< The input is beyond a documented limit. */
    FPI_ERROR_BACKEND = 10,      /**< The backend is unknown, or differs from the one needed. */
    FPI_ERROR_UNSEARCHABLE = 11, /**< The query has too few usable minutiae to be searched. */
    FPI_ERROR_CANCELLED = 12,    /**< The progress callback asked to stop. */
    FPI_ERROR_BUSY = 13,         /**< Another writer holds the index. */
    FPI_ERROR_DUPLICATE_ID = 14  /**< An id is already enrolled. */
};

/** The cause of a failure. */
typedef struct fpi_error {
    fpi_status status;   /**< What the call returned. */
    int32_t system_code; /**< The `errno` of a failed system call, or 0. */
    char message[1016];  /**< Names the file, the place and the cause. Always terminated. */
} fpi_error;

/** @return The library's version, such as "0.1.0". */
FPI_API const char *fpi_version(void);

/** @return A short, constant description of @p status. */
FPI_API const char *fpi_status_text(fpi_status status);

/** @} */

/** @defgroup context Context
 * @{ */

/**
 * The allocator, the workers, the SIMD level and the registered backends. Any number of threads
 * may share one. After `fork` the child may keep using it, without workers.
 */
typedef struct fpi_context fpi_context;

/** The caller's allocator. Both functions may be called from any thread, at the same time. */
typedef struct fpi_allocator {
    /** Returns @p size bytes aligned to @p alignment, a power of two, or NULL. */
    void *(*allocate)(void *user, size_t size, size_t alignment);
    /** Frees a block that `allocate` returned. */
    void (*release)(void *user, void *block);
    void *user; /**< Passed to both. */
} fpi_allocator;

/**
 * Creates a context. It uses the best SIMD level that the CPU has, unless the environment
 * variable `FPINDEX_SIMD` (`portable`, `neon`, `avx2` or `avx512`) names a lower one.
 *
 * @param allocator NULL for the C library's.
 * @param threads How many threads work on a call, the calling one included. 1 starts no thread;
 *        0 means one for each core that the process may use. At most 1024.
 * @param[out] context The new handle.
 * @param[out] error The cause of a failure.
 * @return A status.
 */
FPI_API fpi_status fpi_context_create(const fpi_allocator *allocator, uint32_t threads,
                                      fpi_context **context, fpi_error *error);

/** Releases @p context. */
FPI_API void fpi_context_release(fpi_context *context);

/** @return The name of the SIMD level that @p context uses. */
FPI_API const char *fpi_context_simd(const fpi_context *context);

/** @return How many threads of @p context work on a call. */
FPI_API uint32_t fpi_context_threads(const fpi_context *context);

/** @} */

/** @defgroup options Options
 * @{ */

/**
 * Settings for a call, which takes those that concern it and copies them. NULL stands for the
 * defaults. Threads may share one as long as none changes it.
 */
typedef struct fpi_options fpi_options;

/** Keys for fpi_options_set() and fpi_options_set_text(). */
enum fpi_option_key {
    /** Text; training and building. `triplet-hash` (the default), `mcc-cluster` or a plug-in. */
    FPI_OPTION_BACKEND = 1,
    /** Text; training and building. `default`, or `paper` for the method as published. */
    FPI_OPTION_PROFILE = 2,
    /**
     * Training and building: bytes of working memory, 16 MiB or more. The default is 3 GiB. The set
     * of ids and the mapped training sample can add to a very small budget.
     */
    FPI_OPTION_MEMORY_BUDGET = 3,
    /** Building: the most prints in one segment. The default, 0, is as many as fit the budget. */
    FPI_OPTION_SEGMENT_PRINTS = 4,
    /** Building and saving: 1 allows an existing file to be replaced. */
    FPI_OPTION_REPLACE_FILE = 5,
    /** Searching: how many candidates to return, 1 to 2^32 - 1. The default is 20. */
    FPI_OPTION_TOP = 6,
    /** Searching: 1 treats the query as a latent whatever its impression type. */
    FPI_OPTION_LATENT = 7,
    /** Searching: the query is turned by at most so many degrees, 0 to 180 (the default). */
    FPI_OPTION_ROTATION = 8,
    /** Searching: one of ::fpi_effort. The paper profiles ignore it. */
    FPI_OPTION_EFFORT = 9
};

/** How much time a search spends on not missing a mate. */
enum fpi_effort {
    FPI_EFFORT_FAST = 0,      /**< For interactive triage of large galleries. */
    FPI_EFFORT_BALANCED = 1,  /**< The default. */
    FPI_EFFORT_THOROUGH = 2,  /**< Close to exhaustive. */
    FPI_EFFORT_EXHAUSTIVE = 3 /**< Verifies every print. */
};

/**
 * Reports how far a long call has come. It runs on the thread that made the call.
 *
 * @param user What was given to fpi_options_set_progress().
 * @param stage A constant word: "training", "indexing" or "verifying".
 * @param fraction The part of this stage that is done, 0 to 1. Indexing restarts for each segment.
 * @return 0 to go on. Anything else ends the call with ::FPI_ERROR_CANCELLED.
 */
typedef int32_t (*fpi_progress_fn)(void *user, const char *stage, double fraction);

/** Creates @p options with every default. @return A status. */
FPI_API fpi_status fpi_options_create(fpi_context *context, fpi_options **options,
                                      fpi_error *error);

/** Releases @p options. */
FPI_API void fpi_options_release(fpi_options *options);

/** Sets the number under @p key, one of ::fpi_option_key. @return A status. */
FPI_API fpi_status fpi_options_set(fpi_options *options, uint32_t key, int64_t value,
                                   fpi_error *error);

/** Sets the text under @p key, one of ::fpi_option_key. @return A status. */
FPI_API fpi_status fpi_options_set_text(fpi_options *options, uint32_t key, const char *value,
                                        fpi_error *error);

/**
 * Sets one of a backend's own settings, such as `clusters` to `100`. Training checks it, refuses
 * an unknown one, and keeps it in the centroids. At most 16 settings, with names and values of at
 * most 31 bytes.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_options_set_setting(fpi_options *options, const char *name,
                                           const char *value, fpi_error *error);

/** Makes long calls report to @p progress, or to nobody if it is NULL. */
FPI_API void fpi_options_set_progress(fpi_options *options, fpi_progress_fn progress, void *user);

/** @} */

/** @defgroup prints Prints
 * @{ */

/** A list of prints, numbered from 0. Threads may share one as long as none changes it. */
typedef struct fpi_prints fpi_prints;

/** Limits of one print. */
enum fpi_print_limit {
    FPI_MAX_MINUTIAE = 2000,      /**< The most minutiae. */
    FPI_MAX_COORDINATE = 16383,   /**< The largest magnitude of x and y. */
    FPI_MAX_RIDGE_COUNTS = 65535, /**< The most ridge counts. */
    FPI_MAX_CORES = 15            /**< The most cores. */
};

/** Kinds of minutia. */
enum fpi_minutia_type {
    FPI_MINUTIA_UNKNOWN = 0,    /**< Either, or not recorded. */
    FPI_MINUTIA_ENDING = 1,     /**< A ridge ending. */
    FPI_MINUTIA_BIFURCATION = 2 /**< A bifurcation. */
};

/** Common impression types. Any ISO 19794-2 or ANSI/NIST code up to 255 may be given. */
enum fpi_impression {
    FPI_IMPRESSION_LIVE_PLAIN = 0,   /**< A flat finger on a scanner. */
    FPI_IMPRESSION_LIVE_ROLLED = 1,  /**< A finger rolled on a scanner. */
    FPI_IMPRESSION_INKED_PLAIN = 2,  /**< A flat finger on paper. */
    FPI_IMPRESSION_INKED_ROLLED = 3, /**< A finger rolled on paper. */
    FPI_IMPRESSION_LATENT = 4,       /**< A latent, as are 5, 6 and 7. */
    FPI_IMPRESSION_UNKNOWN = 29      /**< The default. */
};

/** Keys for fpi_prints_set() and fpi_prints_get(). */
enum fpi_attribute_key {
    FPI_ATTRIBUTE_IMPRESSION = 1, /**< See ::fpi_impression. */
    FPI_ATTRIBUTE_FINGER = 2      /**< The ISO finger position, up to 255; 0 is unknown. */
};

/** A ridge ending or a bifurcation. */
typedef struct fpi_minutia {
    float x;           /**< Pixels from the left. */
    float y;           /**< Pixels from the top. */
    float angle;       /**< Degrees, towards the side that has more ridges. */
    uint8_t quality;   /**< 1 (worst) to 100, or 0 if unknown. */
    uint8_t type;      /**< One of ::fpi_minutia_type. */
    uint16_t reserved; /**< 0. */
} fpi_minutia;

/** How many ridges lie between two minutiae. */
typedef struct fpi_ridge_count {
    uint16_t from;  /**< One minutia's place in the print, from 0. */
    uint16_t to;    /**< The other's. */
    uint16_t count; /**< The ridges crossed. */
} fpi_ridge_count;

/** The centre of a loop or a whorl. */
typedef struct fpi_core {
    float x;            /**< Pixels from the left. */
    float y;            /**< Pixels from the top. */
    float angle;        /**< Degrees. */
    uint32_t has_angle; /**< 0 if the angle is unknown. */
} fpi_core;

/** Creates an empty list of @p prints. @return A status. */
FPI_API fpi_status fpi_prints_create(fpi_context *context, fpi_prints **prints, fpi_error *error);

/** Releases @p prints. */
FPI_API void fpi_prints_release(fpi_prints *prints);

/** Empties @p prints and keeps its memory for reuse. */
FPI_API void fpi_prints_clear(fpi_prints *prints);

/** @return How many prints the list holds. */
FPI_API size_t fpi_prints_count(const fpi_prints *prints);

/** Appends a print made of @p count @p minutiae. @return A status. */
FPI_API fpi_status fpi_prints_append(fpi_prints *prints, const fpi_minutia *minutiae, size_t count,
                                     fpi_error *error);

/** Appends a copy of print @p number of @p source, another list. @return A status. */
FPI_API fpi_status fpi_prints_append_copy(fpi_prints *prints, const fpi_prints *source,
                                          size_t number, fpi_error *error);

/** Gives the last print @p count ridge @p counts, in place of any it had. @return A status. */
FPI_API fpi_status fpi_prints_set_ridge_counts(fpi_prints *prints, const fpi_ridge_count *counts,
                                               size_t count, fpi_error *error);

/** Gives the last print @p count @p cores, in place of any it had. @return A status. */
FPI_API fpi_status fpi_prints_set_cores(fpi_prints *prints, const fpi_core *cores, size_t count,
                                        fpi_error *error);

/** Sets the attribute @p key, one of ::fpi_attribute_key, of print @p number. @return A status. */
FPI_API fpi_status fpi_prints_set(fpi_prints *prints, size_t number, uint32_t key, uint64_t value,
                                  fpi_error *error);

/** @return The attribute @p key of print @p number, or 0 if there is no such key or print. */
FPI_API uint64_t fpi_prints_get(const fpi_prints *prints, size_t number, uint32_t key);

/**
 * @return The @p count minutiae of print @p number, in the order given and with angles in
 *         [0, 360). They stay valid until the list changes. @p count is 0 if there is no such
 * print.
 */
FPI_API const fpi_minutia *fpi_prints_minutiae(const fpi_prints *prints, size_t number,
                                               size_t *count);

/**
 * A print with fewer than three distinct positions, or with all of them on one line, can be
 * enrolled but neither finds nor is found.
 *
 * @return NULL if print @p number is searchable, or else the reason as constant text.
 */
FPI_API const char *fpi_prints_defect(const fpi_prints *prints, size_t number);

/** @} */

/** @defgroup readers Reading templates
 * @{ */

/** A stream of ISO 19794-2:2005 records, read in constant memory. One thread at a time. */
typedef struct fpi_reader fpi_reader;

/** Opens the file or pipe at @p path. No option concerns readers. @return A status. */
FPI_API fpi_status fpi_reader_open(fpi_context *context, const char *path,
                                   const fpi_options *options, fpi_reader **reader,
                                   fpi_error *error);

/**
 * Reads @p size @p bytes, which must stay valid until the reader is released. Errors call them
 * @p name, which may be NULL.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_reader_open_buffer(fpi_context *context, const void *bytes, size_t size,
                                          const char *name, const fpi_options *options,
                                          fpi_reader **reader, fpi_error *error);

/**
 * Appends the next finger views to @p prints: @p most of them, or fewer at the end of the input.
 * On failure the views before the bad record have been appended.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_reader_read(fpi_reader *reader, fpi_prints *prints, size_t most,
                                   fpi_error *error);

/** @return How many bytes @p reader has consumed. */
FPI_API uint64_t fpi_reader_offset(const fpi_reader *reader);

/** Releases @p reader. */
FPI_API void fpi_reader_release(fpi_reader *reader);

/** @} */

/** @defgroup centroids Centroids
 * @{ */

/**
 * A backend's settings and what it learnt from sample prints, such as cluster centres or bin
 * edges. Every index embeds its own copy. Immutable, so any number of threads may share one.
 */
typedef struct fpi_centroids fpi_centroids;

/** Trains the backend and profile that @p options name on @p sample. @return A status. */
FPI_API fpi_status fpi_centroids_train(fpi_context *context, const fpi_prints *sample,
                                       const fpi_options *options, fpi_centroids **centroids,
                                       fpi_error *error);

/** Writes @p centroids to @p path, whole or not at all. @return A status. */
FPI_API fpi_status fpi_centroids_save(const fpi_centroids *centroids, const char *path,
                                      const fpi_options *options, fpi_error *error);

/** Reads @p centroids from the file at @p path. @return A status. */
FPI_API fpi_status fpi_centroids_load(fpi_context *context, const char *path,
                                      fpi_centroids **centroids, fpi_error *error);

/** @return The name of the backend that @p centroids belong to. */
FPI_API const char *fpi_centroids_backend(const fpi_centroids *centroids);

/** @return The name of the profile that @p centroids belong to. */
FPI_API const char *fpi_centroids_profile(const fpi_centroids *centroids);

/** @return The settings of @p centroids, as `name=value` with spaces between. */
FPI_API const char *fpi_centroids_settings(const fpi_centroids *centroids);

/** Releases @p centroids. */
FPI_API void fpi_centroids_release(fpi_centroids *centroids);

/** @} */

/** @defgroup index Building and opening an index
 * @{ */

/** One transaction that enrols prints. One thread at a time. */
typedef struct fpi_writer fpi_writer;

/** A mapped index file, or a caller's buffer. Any number of threads may search one at once. */
typedef struct fpi_index fpi_index;

/** Keys for fpi_index_get(). */
enum fpi_index_key {
    FPI_INDEX_PRINTS = 1,        /**< Enrolled prints, the unsearchable ones included. */
    FPI_INDEX_UNSEARCHABLE = 2,  /**< Prints that no search can return. */
    FPI_INDEX_MINUTIAE = 3,      /**< Minutiae of all prints. */
    FPI_INDEX_SEGMENTS = 4,      /**< Segments. */
    FPI_INDEX_BYTES = 5,         /**< The committed length of the file. */
    FPI_INDEX_FORMAT_VERSION = 6 /**< The version of the file format. */
};

/**
 * Starts a new index. Nothing appears at @p path before fpi_writer_commit(), and the file then has
 * mode 0600 or that of the file which it replaces.
 *
 * @param context The context.
 * @param path Where the index goes.
 * @param centroids NULL to train on the first prints that are added. If given, they decide the
 *        backend, the profile and the settings, and options that disagree are refused.
 * @param options The backend, profile, settings, memory budget and progress callback.
 * @param[out] writer The new handle.
 * @param[out] error The cause of a failure.
 * @return A status.
 */
FPI_API fpi_status fpi_writer_create(fpi_context *context, const char *path,
                                     const fpi_centroids *centroids, const fpi_options *options,
                                     fpi_writer **writer, fpi_error *error);

/**
 * Starts a transaction that adds segments to the index at @p path. It holds the index's write lock
 * until it is committed or released.
 *
 * @return A status; ::FPI_ERROR_BUSY if another writer holds the lock.
 */
FPI_API fpi_status fpi_writer_open(fpi_context *context, const char *path,
                                   const fpi_options *options, fpi_writer **writer,
                                   fpi_error *error);

/**
 * Enrols all of @p prints under @p ids, one for each and none enrolled before. After a failure
 * the writer can only be released.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_writer_add(fpi_writer *writer, const fpi_prints *prints, const uint64_t *ids,
                                  fpi_error *error);

/**
 * Makes all that was added durable and visible, at once. It ends the transaction.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_writer_commit(fpi_writer *writer, fpi_error *error);

/** Releases @p writer, and discards what it has not committed. */
FPI_API void fpi_writer_release(fpi_writer *writer);

/**
 * Maps the index at @p path, read-only, in a time that does not grow with the gallery. Each search
 * sees the latest commit. If another program truncates the file, the process may get SIGBUS.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_index_open(fpi_context *context, const char *path, fpi_index **index,
                                  fpi_error *error);

/**
 * Opens the image of an index file in place. The @p size @p bytes must be aligned to 8 bytes, and
 * stay valid and unchanged until the index is released.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_index_open_buffer(fpi_context *context, const void *bytes, size_t size,
                                         fpi_index **index, fpi_error *error);

/** Reads the figure under @p key, one of ::fpi_index_key, into @p value. @return A status. */
FPI_API fpi_status fpi_index_get(fpi_index *index, uint32_t key, uint64_t *value, fpi_error *error);

/** Gives a new handle on the @p centroids that @p index embeds. @return A status. */
FPI_API fpi_status fpi_index_centroids(fpi_index *index, fpi_centroids **centroids,
                                       fpi_error *error);

/** Checks every byte of @p index against its checksums and its structure. @return A status. */
FPI_API fpi_status fpi_index_verify(fpi_index *index, const fpi_options *options, fpi_error *error);

/** Releases @p index. */
FPI_API void fpi_index_release(fpi_index *index);

/** @} */

/** @defgroup search Searching
 * @{ */

/**
 * A prepared probe, its options and its working memory. It can search any index, and is prepared
 * again only when the centroids differ. One thread at a time.
 */
typedef struct fpi_query fpi_query;

/** The ranked candidates of one search. Immutable. */
typedef struct fpi_results fpi_results;

/** Creates a @p query with the search @p options and no probe yet. @return A status. */
FPI_API fpi_status fpi_query_create(fpi_context *context, const fpi_options *options,
                                    fpi_query **query, fpi_error *error);

/**
 * Makes print @p number of @p prints the probe. Reusing one query for many probes saves
 * allocations.
 *
 * @return A status; ::FPI_ERROR_UNSEARCHABLE if fpi_prints_defect() finds fault with the print.
 */
FPI_API fpi_status fpi_query_set_print(fpi_query *query, const fpi_prints *prints, size_t number,
                                       fpi_error *error);

/** Releases @p query. */
FPI_API void fpi_query_release(fpi_query *query);

/** Searches @p index for the probe of @p query, on all the context's threads. @return A status. */
FPI_API fpi_status fpi_search(fpi_index *index, fpi_query *query, fpi_results **results,
                              fpi_error *error);

/**
 * Searches for each of @p prints, sharing the probes among the context's threads. The answers
 * equal those of fpi_search().
 *
 * @param index The gallery.
 * @param prints The probes.
 * @param options The search options.
 * @param[out] results Room for one handle per probe. An unsearchable probe does not fail the call:
 *        its handle says so through fpi_results_status().
 * @param[out] error The cause of a failure.
 * @return A status.
 */
FPI_API fpi_status fpi_search_batch(fpi_index *index, const fpi_prints *prints,
                                    const fpi_options *options, fpi_results **results,
                                    fpi_error *error);

/** @return ::FPI_OK if the search behind @p results ran, or else ::FPI_ERROR_UNSEARCHABLE. */
FPI_API fpi_status fpi_results_status(const fpi_results *results);

/** @return How many candidates @p results holds. */
FPI_API size_t fpi_results_count(const fpi_results *results);

/** @return The ids in @p results, best first. Equal scores go to the lower id. */
FPI_API const uint64_t *fpi_results_ids(const fpi_results *results);

/** @return The scores in @p results, in the order of the ids. Higher is more alike. */
FPI_API const double *fpi_results_scores(const fpi_results *results);

/** Releases @p results. */
FPI_API void fpi_results_release(fpi_results *results);

/** @} */

#ifdef __cplusplus
}
#endif

#endif
