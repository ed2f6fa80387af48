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
 * unless fpi_context_create() is asked for some. Callbacks other than the allocator's run on the
 * thread that made the call.
 *
 * **Control.** Every call that takes options and can run long obeys their progress callback, their
 * cancellation and ::FPI_OPTION_DEADLINE. A call that is stopped changes nothing and gives no
 * answer.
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
    FPI_ERROR_DAMAGED = 7,       /**< An index, or a file for one, fails its checks. */
    FPI_ERROR_VERSION = 8,       /**< The file was written by a newer release. */
    FPI_ERROR_LIMIT = 9,         /**< The input is beyond a documented limit. */
    FPI_ERROR_BACKEND = 10,      /**< The backend is unknown, or differs from the one needed. */
    FPI_ERROR_UNSEARCHABLE = 11, /**< The query has too few usable minutiae to be searched. */
    FPI_ERROR_CANCELLED = 12,    /**< A cancellation or a callback asked to stop. */
    FPI_ERROR_BUSY = 13,         /**< Another writer holds the index. */
    FPI_ERROR_DUPLICATE_ID = 14, /**< An id is already enrolled. */
    FPI_ERROR_DEADLINE = 15,     /**< ::FPI_OPTION_DEADLINE passed. */
    FPI_ERROR_NOT_FOUND = 16,    /**< No enrolled print has that id or subject. */
    FPI_ERROR_NO_MINUTIAE = 17   /**< The file holds only images, or only palms. */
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

/**
 * Loads the shared library at @p path, which runs its code, and registers its backends. No other
 * thread may use @p context meanwhile.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_context_load_plugin(fpi_context *context, const char *path,
                                           fpi_error *error);

/** @} */

/** @defgroup options Options
 * @{ */

/**
 * Settings for a call, which takes those that concern it and copies them. NULL stands for the
 * defaults. Threads may share one as long as none changes it.
 */
typedef struct fpi_options fpi_options;

/** Keys for fpi_options_set(), fpi_options_set_real() and fpi_options_set_text(). */
enum fpi_option_key {
    /** Text; training and building. `triplet-hash` (the default), `mcc-cluster` or a plug-in. */
    FPI_OPTION_BACKEND = 1,
    /** Text; training and building. `default`, or `paper` for the method as published. */
    FPI_OPTION_PROFILE = 2,
    /**
     * Training and building: bytes of working memory, 16 MiB or more. The default is 3 GiB. The set
     * of ids and the training sample can add to a very small budget.
     */
    FPI_OPTION_MEMORY_BUDGET = 3,
    /** Building: the most prints in one segment. The default, 0, is as many as fit the budget. */
    FPI_OPTION_SEGMENT_PRINTS = 4,
    /** Building and saving: 1 allows an existing file to be replaced. */
    FPI_OPTION_REPLACE_FILE = 5,
    /** Searching: how many candidates to return, 1 to 2^32 - 1. The default is 20. */
    FPI_OPTION_TOP = 6,
    /**
     * Searching: 1 treats the query as a latent whatever its impression type. One of unknown type
     * with at most 32 minutiae always is.
     */
    FPI_OPTION_LATENT = 7,
    /** Searching: the query is turned by at most so many degrees, 0 to 180 (the default). */
    FPI_OPTION_ROTATION = 8,
    /** Searching: one of ::fpi_effort. The paper profiles ignore it. */
    FPI_OPTION_EFFORT = 9,
    /** Milliseconds before a call ends with ::FPI_ERROR_DEADLINE. The default, 0, is never. */
    FPI_OPTION_DEADLINE = 10,
    /** Writing: milliseconds to wait for another writer. The default is 30,000. */
    FPI_OPTION_WAIT = 11,
    /**
     * Filter: bit n admits finger n, from 1 to 10. A print of an unknown finger always passes. The
     * default, 0, admits all.
     */
    FPI_OPTION_FINGERS = 12,
    /** Filter: bit n admits impression type n; bit 63 also those above. 0 admits all. */
    FPI_OPTION_IMPRESSIONS = 13,
    /** Filter: a print must have all of these tag bits. */
    FPI_OPTION_TAGS_ALL = 14,
    /** Filter: unless this is 0, a print must have one of these tag bits. */
    FPI_OPTION_TAGS_ANY = 15,
    /** Filter: a print must have none of these tag bits. */
    FPI_OPTION_TAGS_NONE = 16,
    /** Filter: a print must belong to this subject. The default, ::FPI_SUBJECT_NONE, admits all. */
    FPI_OPTION_SUBJECT = 17,
    /**
     * Real; searching and comparing: a candidate passes if its false-alarm rate is at most this,
     * which lies between 0 and 1. The default, 0, decides nothing.
     */
    FPI_OPTION_THRESHOLD = 18,
    /**
     * Searching one part of a gallery that is spread over processes: how many prints pass the
     * filters in all parts together. Rates then hold for the whole. The default, 0, is this part.
     */
    FPI_OPTION_GALLERY_SIZE = 19,
    /** Searching: 1 returns the shortlist, with rough scores and no rates, for another matcher. */
    FPI_OPTION_SHORTLIST = 20,
    /** Searching: how many candidates go to the rescoring callback; the top, or else 200. */
    FPI_OPTION_RESCORED = 21,
    /**
     * Searching by subject: 1 compares a finger only with the same or an unknown one, which is
     * quicker. By default swapped and mislabelled fingers are found too, and count for less.
     */
    FPI_OPTION_TRUST_FINGERS = 22,
    /**
     * Text; reading and exporting. `iso-2005`, `iso-2011`, `ansi-2004`, `ansi-2009`,
     * `iso-card-normal`, `iso-card-compact`, `ansi-nist`, `xyt`, `min`, `csv` or `tsv`. Readers
     * tell all but the card formats by their content.
     */
    FPI_OPTION_FORMAT = 23,
    /**
     * Text; reading. The origin and the angles of input that does not fix them: `iso`, which is the
     * frame of this header, `nbis`, `nbis-m1`, or another that the manual lists.
     */
    FPI_OPTION_CONVENTION = 24,
    /** Reading: dots per inch, in place of what the input says. The default, 0, believes it. */
    FPI_OPTION_RESOLUTION = 25,
    /** Reading: 1 goes on past bad records; see fpi_prints_fault(). */
    FPI_OPTION_SKIP_BAD = 26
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
 * @param stage A constant word: such as "training", "indexing" or "searching".
 * @param fraction The part of this stage that is done, 0 to 1. Indexing restarts for each segment.
 * @return 0 to go on. Anything else ends the call with ::FPI_ERROR_CANCELLED.
 */
typedef int32_t (*fpi_progress_fn)(void *user, const char *stage, double fraction);

/**
 * A filter of the caller's own. It sees the gallery in pieces, once for each call.
 *
 * @param user What was given to fpi_options_set_predicate().
 * @param count The length of the four arrays.
 * @param ids The prints' ids.
 * @param subjects Their subjects.
 * @param tags Their tags.
 * @param[in,out] keep All 1 on entry. Set to 0 for each print that must not be returned.
 * @return 0 to go on. Anything else ends the call with ::FPI_ERROR_CANCELLED.
 */
typedef int32_t (*fpi_predicate_fn)(void *user, size_t count, const uint64_t *ids,
                                    const uint64_t *subjects, const uint64_t *tags, uint8_t *keep);

/** A list of prints, numbered from 0. Threads may share one as long as none changes it. */
typedef struct fpi_prints fpi_prints;

/**
 * The caller's own matcher, which ranks the best candidates of each probe.
 *
 * @param user What was given to fpi_options_set_rescorer().
 * @param probes The list that holds the probe. Lent for this call, as is @p candidates.
 * @param probe Its number there.
 * @param candidates The enrolled prints, best first, with their ids and other attributes.
 * @param[in,out] scores One for each candidate. Higher is more alike, and NaN drops it.
 * @return 0 to go on. Anything else ends the call with ::FPI_ERROR_CANCELLED.
 */
typedef int32_t (*fpi_rescore_fn)(void *user, const fpi_prints *probes, size_t probe,
                                  const fpi_prints *candidates, double *scores);

/** A switch that stops the calls whose options hold it. Any thread or signal handler may use it. */
typedef struct fpi_cancellation fpi_cancellation;

/** Creates a @p cancellation that is not yet requested. @return A status. */
FPI_API fpi_status fpi_cancellation_create(fpi_context *context, fpi_cancellation **cancellation,
                                           fpi_error *error);

/** Ends running and later calls that use @p cancellation with ::FPI_ERROR_CANCELLED. */
FPI_API void fpi_cancellation_request(fpi_cancellation *cancellation);

/** Releases @p cancellation. */
FPI_API void fpi_cancellation_release(fpi_cancellation *cancellation);

/** Creates @p options with every default. @return A status. */
FPI_API fpi_status fpi_options_create(fpi_context *context, fpi_options **options,
                                      fpi_error *error);

/** Releases @p options. */
FPI_API void fpi_options_release(fpi_options *options);

/**
 * Sets the number under @p key, one of ::fpi_option_key. Bit sets and subjects are cast from
 * `uint64_t`.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_options_set(fpi_options *options, uint32_t key, int64_t value,
                                   fpi_error *error);

/** Sets the real number under @p key, one of ::fpi_option_key. @return A status. */
FPI_API fpi_status fpi_options_set_real(fpi_options *options, uint32_t key, double value,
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

/** Lets @p cancellation, which may be NULL, stop the calls that take @p options. */
FPI_API void fpi_options_set_cancellation(fpi_options *options, fpi_cancellation *cancellation);

/**
 * A filter that admits only these @p count @p ids; those not enrolled are ignored. NULL lifts it,
 * while an empty list admits nothing.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_options_set_ids(fpi_options *options, const uint64_t *ids, size_t count,
                                       fpi_error *error);

/** A filter that admits only what @p predicate keeps. NULL lifts it. */
FPI_API void fpi_options_set_predicate(fpi_options *options, fpi_predicate_fn predicate,
                                       void *user);

/** Has @p rescorer, unless it is NULL, give the final scores. Rates remain the library's. */
FPI_API void fpi_options_set_rescorer(fpi_options *options, fpi_rescore_fn rescorer, void *user);

/** @} */

/** @defgroup prints Prints
 * @{ */

/** Limits of one print. */
enum fpi_print_limit {
    FPI_MAX_MINUTIAE = 2000,      /**< The most minutiae. */
    FPI_MAX_COORDINATE = 16383,   /**< The largest magnitude of x and y. */
    FPI_MAX_RIDGE_COUNTS = 65535, /**< The most ridge counts. */
    FPI_MAX_CORES = 15,           /**< The most cores, and the most deltas. */
    FPI_MAX_REGION = 1000,        /**< The most corners of a region. */
    FPI_MAX_LABEL = 4095          /**< The most bytes of a label. */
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

/** Keys for fpi_prints_set() and fpi_prints_get(). An index keeps all but the width and height. */
enum fpi_attribute_key {
    FPI_ATTRIBUTE_IMPRESSION = 1, /**< See ::fpi_impression. */
    FPI_ATTRIBUTE_FINGER = 2,     /**< The ISO finger position, up to 255; 0 is unknown. */
    FPI_ATTRIBUTE_SUBJECT = 3,    /**< The person, or one of ::fpi_special_subject. */
    FPI_ATTRIBUTE_TAGS = 4,       /**< 64 bits of the caller's, for filters. */
    FPI_ATTRIBUTE_ID = 5,         /**< Its id. Setting it sets ::FPI_ATTRIBUTE_HAS_ID. */
    FPI_ATTRIBUTE_HAS_ID = 6,     /**< 1 if the id is set. */
    /** Markup: bit n is set if it may be finger n, from 1 to 10. 0 is any. Searches obey it. */
    FPI_ATTRIBUTE_POSSIBLE_FINGERS = 7,
    /** Markup: degrees by which the finger is turned counter-clockwise from upright, 0 to 359. */
    FPI_ATTRIBUTE_TILT = 8,
    /**
     * Markup: degrees by which the tilt may be wrong. The default, 180, allows any rotation. A
     * search adds 30 for the enrolled print's own tilt.
     */
    FPI_ATTRIBUTE_TILT_UNCERTAINTY = 9,
    FPI_ATTRIBUTE_MIRRORING = 10, /**< Markup: one of ::fpi_mirroring. */
    FPI_ATTRIBUTE_WIDTH = 11,     /**< Of the image, in pixels at 500 dpi; 0 is unknown. */
    FPI_ATTRIBUTE_HEIGHT = 12     /**< Likewise. */
};

/**
 * Subjects with a meaning, once cast to `uint64_t`. Readers give the last two to the views of a
 * record that holds several fingers of one person.
 */
enum fpi_special_subject {
    FPI_SUBJECT_NONE = -1, /**< The default: the print is a subject of its own. */
    /** Enrolment numbers it 9,000,000,000,000,000,000 plus the print's id. */
    FPI_SUBJECT_NEW = -2,
    FPI_SUBJECT_SAME = -3 /**< That of the last print before it that has one. */
};

/** Whether a latent shows the finger's mirror image, as one that was lifted twice does. */
enum fpi_mirroring {
    FPI_MIRRORED_NO = 0,      /**< The default. */
    FPI_MIRRORED_YES = 1,     /**< It is searched mirrored back. */
    FPI_MIRRORED_POSSIBLY = 2 /**< It is searched both ways. */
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

/** A place where three flows of ridges meet. Kept for export; no search or index uses it. */
typedef struct fpi_delta {
    float x;             /**< Pixels from the left. */
    float y;             /**< Pixels from the top. */
    float angles[3];     /**< Degrees. */
    uint32_t has_angles; /**< 0 if the angles are unknown. */
} fpi_delta;

/** A corner of a region. */
typedef struct fpi_vertex {
    float x; /**< Pixels from the left. */
    float y; /**< Pixels from the top. */
} fpi_vertex;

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

/**
 * Appends many prints from one array, and converts them to the frame of this header. On failure
 * none is appended.
 *
 * @param prints The list.
 * @param rows A row for each minutia of each print: x, y, angle and perhaps quality and type.
 * @param columns 3, 4 or 5.
 * @param counts How many rows each print has.
 * @param print_count The length of @p counts.
 * @param options ::FPI_OPTION_CONVENTION, which is required, and ::FPI_OPTION_RESOLUTION.
 * @param[out] error The cause of a failure.
 * @return A status.
 */
FPI_API fpi_status fpi_prints_append_rows(fpi_prints *prints, const double *rows, uint32_t columns,
                                          const uint64_t *counts, size_t print_count,
                                          const fpi_options *options, fpi_error *error);

/** Appends a copy of print @p number of @p source, another list. @return A status. */
FPI_API fpi_status fpi_prints_append_copy(fpi_prints *prints, const fpi_prints *source,
                                          size_t number, fpi_error *error);

/** Gives the last print @p count ridge @p counts, in place of any it had. @return A status. */
FPI_API fpi_status fpi_prints_set_ridge_counts(fpi_prints *prints, const fpi_ridge_count *counts,
                                               size_t count, fpi_error *error);

/** Gives the last print @p count @p cores, in place of any it had. @return A status. */
FPI_API fpi_status fpi_prints_set_cores(fpi_prints *prints, const fpi_core *cores, size_t count,
                                        fpi_error *error);

/** Gives the last print @p count @p deltas, in place of any it had. @return A status. */
FPI_API fpi_status fpi_prints_set_deltas(fpi_prints *prints, const fpi_delta *deltas, size_t count,
                                         fpi_error *error);

/**
 * Gives the last print a region of interest: a polygon of @p count @p corners, or none for 0.
 * A search for the print leaves out the minutiae beyond it. An index does not keep it.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_prints_set_region(fpi_prints *prints, const fpi_vertex *corners,
                                         size_t count, fpi_error *error);

/** Gives print @p number a text @p label, which results show. @return A status. */
FPI_API fpi_status fpi_prints_set_label(fpi_prints *prints, size_t number, const char *label,
                                        fpi_error *error);

/** Sets the attribute @p key, one of ::fpi_attribute_key, of print @p number. @return A status. */
FPI_API fpi_status fpi_prints_set(fpi_prints *prints, size_t number, uint32_t key, uint64_t value,
                                  fpi_error *error);

/** @return The attribute @p key of print @p number, or 0 if there is no such key or print. */
FPI_API uint64_t fpi_prints_get(const fpi_prints *prints, size_t number, uint32_t key);

/** Sets the attribute @p key of @p count prints from @p first on to @p values. @return A status. */
FPI_API fpi_status fpi_prints_set_many(fpi_prints *prints, size_t first, size_t count, uint32_t key,
                                       const uint64_t *values, fpi_error *error);

/** Reads the attribute @p key of @p count prints from @p first on into @p values. @return A status.
 */
FPI_API fpi_status fpi_prints_get_many(const fpi_prints *prints, size_t first, size_t count,
                                       uint32_t key, uint64_t *values, fpi_error *error);

/**
 * Gives @p prints the ids and subjects that fpi_writer_add() would, so that they can be divided
 * among shards. Start with the gallery's @p next_id, and ::FPI_SUBJECT_NONE as @p last_subject;
 * both are updated for the list that follows. A failure changes nothing.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_prints_number(fpi_prints *prints, uint64_t *next_id, uint64_t *last_subject,
                                     fpi_error *error);

/**
 * @return The @p count minutiae of print @p number, in the order given and with angles in
 *         [0, 360). They stay valid until the list changes. @p count is 0 for no such print.
 */
FPI_API const fpi_minutia *fpi_prints_minutiae(const fpi_prints *prints, size_t number,
                                               size_t *count);

/** @return The @p count ridge counts of print @p number, lent as its minutiae are. */
FPI_API const fpi_ridge_count *fpi_prints_ridge_counts(const fpi_prints *prints, size_t number,
                                                       size_t *count);

/** @return The @p count cores of print @p number, lent as its minutiae are. */
FPI_API const fpi_core *fpi_prints_cores(const fpi_prints *prints, size_t number, size_t *count);

/** @return The @p count deltas of print @p number, lent as its minutiae are. */
FPI_API const fpi_delta *fpi_prints_deltas(const fpi_prints *prints, size_t number, size_t *count);

/** @return The @p count corners of the region of print @p number, lent as its minutiae are. */
FPI_API const fpi_vertex *fpi_prints_region(const fpi_prints *prints, size_t number, size_t *count);

/** @return The label of print @p number, lent as its minutiae are. Empty if it has none. */
FPI_API const char *fpi_prints_label(const fpi_prints *prints, size_t number);

/**
 * Under ::FPI_OPTION_SKIP_BAD, each view of a bad record leaves an empty print in its place, so
 * that later prints keep their numbers. Enrolling one uses up its id and stores nothing.
 *
 * @return NULL, or if print @p number is such a gap, the file, the place and the cause.
 */
FPI_API const char *fpi_prints_fault(const fpi_prints *prints, size_t number);

/**
 * A print with fewer than three distinct positions, or with all of them on one line, can be
 * enrolled but neither finds nor is found. So can one of ten or more minutiae whose positions or
 * angles are plainly in other units, such as millimetres or radians.
 *
 * @return NULL if print @p number is searchable, or else the reason as constant text.
 */
FPI_API const char *fpi_prints_defect(const fpi_prints *prints, size_t number);

/** @} */

/** @defgroup readers Reading and writing templates
 * @{ */

/**
 * A stream of prints from files of any mix of formats, read in constant memory. A print's label is
 * its file's name. One thread at a time.
 */
typedef struct fpi_reader fpi_reader;

/** Opens the file, pipe or folder at @p path. Folders are read in a stable order. @return A status.
 */
FPI_API fpi_status fpi_reader_open(fpi_context *context, const char *path,
                                   const fpi_options *options, fpi_reader **reader,
                                   fpi_error *error);

/**
 * Opens several inputs as one.
 *
 * @param context The context.
 * @param paths Files, pipes and folders, in the order to be read.
 * @param count How many. With 0, the files that the manifest names are read.
 * @param manifest NULL, or a CSV or TSV file that gives prints their ids, subjects, fingers,
 *        impression types, tags and labels.
 * @param options The format, convention and resolution, and whether to skip bad records.
 * @param[out] reader The new handle.
 * @param[out] error The cause of a failure.
 * @return A status.
 */
FPI_API fpi_status fpi_reader_open_many(fpi_context *context, const char *const *paths,
                                        size_t count, const char *manifest,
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
 * On failure the views before the bad record have been appended, and the reader stays failed, also
 * after a cancellation or a deadline.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_reader_read(fpi_reader *reader, fpi_prints *prints, size_t most,
                                   fpi_error *error);

/** @return How many bytes @p reader has consumed. */
FPI_API uint64_t fpi_reader_offset(const fpi_reader *reader);

/** @return How many bytes the inputs of @p reader hold, or 0 if one is a pipe. */
FPI_API uint64_t fpi_reader_size(const fpi_reader *reader);

/**
 * @return Note @p number on what the last fpi_reader_read() left out or mended, such as a palm, or
 *         NULL after the last. Valid until the next read.
 */
FPI_API const char *fpi_reader_note(const fpi_reader *reader, size_t number);

/** Releases @p reader. */
FPI_API void fpi_reader_release(fpi_reader *reader);

/**
 * Writes prints as `iso-2005`, `ansi-2004` or `tsv`. Without ::FPI_OPTION_FORMAT, the path must end
 * in `.iso`, `.ansi` or `.tsv`, and no path means `iso-2005`. One thread at a time.
 */
typedef struct fpi_exporter fpi_exporter;

/**
 * Starts a file, which appears at @p path with mode 0600 on fpi_exporter_commit(). With a NULL
 * @p path, the bytes go to fpi_exporter_take() instead.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_exporter_create(fpi_context *context, const char *path,
                                       const fpi_options *options, fpi_exporter **exporter,
                                       fpi_error *error);

/** Writes all of @p prints. One that the format cannot hold is an error. @return A status. */
FPI_API fpi_status fpi_exporter_add(fpi_exporter *exporter, const fpi_prints *prints,
                                    fpi_error *error);

/** @return The @p size bytes written since the last take, valid until the next call on @p exporter.
 */
FPI_API const void *fpi_exporter_take(fpi_exporter *exporter, size_t *size);

/** Ends the file and gives it its name. @return A status. */
FPI_API fpi_status fpi_exporter_commit(fpi_exporter *exporter, fpi_error *error);

/** Releases @p exporter, and discards what it has not committed. */
FPI_API void fpi_exporter_release(fpi_exporter *exporter);

/**
 * Writes @p label to @p cell as the TSV exporter does, so that a spreadsheet keeps it as text and
 * the readers restore it. Like `snprintf()`, it cuts what does not fit in @p size bytes.
 *
 * @return The whole length, which is at most 1 more than 4 times that of @p label.
 */
FPI_API size_t fpi_label_to_cell(const char *label, char *cell, size_t size);

/** @} */

/** @defgroup arrays Arrays
 * @{ */

/** A table of numbers, row after row. Immutable. */
typedef struct fpi_array fpi_array;

/** What the cells of an array are. */
enum fpi_cell_type {
    FPI_CELL_UINT8 = 1,  /**< `uint8_t`. */
    FPI_CELL_UINT32 = 2, /**< `uint32_t`. */
    FPI_CELL_UINT64 = 3, /**< `uint64_t`. */
    FPI_CELL_FLOAT = 4   /**< `float`. */
};

/** @return The cells of @p array. Sets @p type, one of ::fpi_cell_type, @p rows and @p columns. */
FPI_API const void *fpi_array_cells(const fpi_array *array, uint32_t *type, size_t *rows,
                                    size_t *columns);

/** Releases @p array. */
FPI_API void fpi_array_release(fpi_array *array);

/**
 * Reads a CSV or TSV file of true @p mates into rows of two `uint64_t`: a query's number and an id.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_mates_load(fpi_context *context, const char *path, fpi_array **mates,
                                  fpi_error *error);

/**
 * Reads a list of @p ids, one on each line or in a table's column `id`, into rows of one
 * `uint64_t`. A file without ids is refused, so that a failed export cannot end in "no hit".
 *
 * @return A status.
 */
FPI_API fpi_status fpi_ids_load(fpi_context *context, const char *path, fpi_array **ids,
                                fpi_error *error);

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

/** What fpi_centroids_features() gives. */
enum fpi_feature {
    /** `mcc-cluster`, `paper`: a row of 160 `uint8_t` for each valid cylinder of the print. */
    FPI_FEATURE_CYLINDER_CODES = 1,
    /** Likewise: the bits of each code that are valid. */
    FPI_FEATURE_CYLINDER_MASKS = 2,
    /** Likewise: a `uint32_t` for each cylinder, the number of its minutia. */
    FPI_FEATURE_CYLINDER_MINUTIAE = 3,
    /** Likewise: a row of 1280 `float` for each cluster. It takes no print. */
    FPI_FEATURE_CLUSTER_CENTRES = 4,
    /** `triplet-hash`, `paper`: a row of 5 `uint32_t` for each triplet: its minutiae and two keys.
     */
    FPI_FEATURE_TRIPLETS = 5
};

/**
 * Gives the papers' descriptors of print @p number, as @p centroids have them made.
 *
 * @return A status; ::FPI_ERROR_BACKEND if the centroids' backend has no such @p feature.
 */
FPI_API fpi_status fpi_centroids_features(const fpi_centroids *centroids, uint32_t feature,
                                          const fpi_prints *prints, size_t number,
                                          fpi_array **array, fpi_error *error);

/** Releases @p centroids. */
FPI_API void fpi_centroids_release(fpi_centroids *centroids);

/** @} */

/** @defgroup index Building and opening an index
 * @{ */

/** One transaction that enrols and removes prints, in the order of its calls. One thread at a time.
 */
typedef struct fpi_writer fpi_writer;

/** A mapped file, a caller's buffer or joined shards. Any number of threads may use one at once. */
typedef struct fpi_index fpi_index;

/** Keys for fpi_index_get() and fpi_writer_get(). */
enum fpi_index_key {
    FPI_INDEX_PRINTS = 1,         /**< Enrolled prints, the unsearchable ones included. */
    FPI_INDEX_UNSEARCHABLE = 2,   /**< Prints that no search can return. */
    FPI_INDEX_MINUTIAE = 3,       /**< Minutiae of all prints. */
    FPI_INDEX_SEGMENTS = 4,       /**< Segments. */
    FPI_INDEX_BYTES = 5,          /**< The committed length of the file. */
    FPI_INDEX_FORMAT_VERSION = 6, /**< The version of the file format. */
    FPI_INDEX_SEQUENCE = 7,       /**< The last number given to fpi_writer_set_sequence(), or 0. */
    FPI_INDEX_NEXT_ID = 8,        /**< One more than the highest id ever used, or 0. */
    FPI_INDEX_REMOVED = 9, /**< Removed prints that stay in the file until it is compacted. */
    FPI_INDEX_TAIL = 10,   /**< New prints that are compared directly, until they fill a segment. */
    FPI_INDEX_DEAD_BYTES = 11, /**< About what compaction would free. */
    FPI_INDEX_LATENTS = 12,    /**< Enrolled latents. */
    /** ::FPI_OK, or why the compaction that follows some commits has failed, until one succeeds. */
    FPI_INDEX_COMPACTION_STATUS = 13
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
 * Starts a transaction on the index at @p path. It holds the index's write lock until it is
 * committed or released.
 *
 * @return A status; ::FPI_ERROR_BUSY if another writer holds the lock beyond ::FPI_OPTION_WAIT.
 */
FPI_API fpi_status fpi_writer_open(fpi_context *context, const char *path,
                                   const fpi_options *options, fpi_writer **writer,
                                   fpi_error *error);

/** Gives the later calls on @p writer the progress, cancellation and deadline of @p options. */
FPI_API void fpi_writer_set_control(fpi_writer *writer, const fpi_options *options);

/**
 * Reads ::FPI_INDEX_PRINTS, ::FPI_INDEX_SEQUENCE or ::FPI_INDEX_NEXT_ID into @p value, as the
 * transaction stands. Also ::FPI_INDEX_COMPACTION_STATUS, which a commit brings up to date.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_writer_get(const fpi_writer *writer, uint32_t key, uint64_t *value,
                                  fpi_error *error);

/**
 * Enrols all of @p prints under @p ids, one for each. If @p ids is NULL, a print gets its own
 * ::FPI_ATTRIBUTE_ID or else the next id. After a failure of this or any call that changes the
 * transaction, the writer can only be released.
 *
 * @return A status; ::FPI_ERROR_DUPLICATE_ID if an id is enrolled.
 */
FPI_API fpi_status fpi_writer_add(fpi_writer *writer, const fpi_prints *prints, const uint64_t *ids,
                                  fpi_error *error);

/** Writes the @p ids that fpi_writer_add() would now give @p prints by itself. @return A status. */
FPI_API fpi_status fpi_writer_next_ids(const fpi_writer *writer, const fpi_prints *prints,
                                       uint64_t *ids, fpi_error *error);

/** Like fpi_writer_add(), but a print takes the place of any that has its id. @return A status. */
FPI_API fpi_status fpi_writer_replace(fpi_writer *writer, const fpi_prints *prints,
                                      const uint64_t *ids, fpi_error *error);

/**
 * Removes the prints with these @p count @p ids. No search that starts after the commit returns
 * them, and fpi_compact() erases them from the file.
 *
 * @return A status; ::FPI_ERROR_NOT_FOUND if one is not enrolled.
 */
FPI_API fpi_status fpi_writer_remove(fpi_writer *writer, const uint64_t *ids, size_t count,
                                     fpi_error *error);

/** Removes every print of @p subject. @return A status; ::FPI_ERROR_NOT_FOUND if it has none. */
FPI_API fpi_status fpi_writer_remove_subject(fpi_writer *writer, uint64_t subject,
                                             fpi_error *error);

/**
 * Commits @p sequence, a number of the caller's, with the transaction. After a crash,
 * ::FPI_INDEX_SEQUENCE tells which of the caller's changes the index has.
 */
FPI_API void fpi_writer_set_sequence(fpi_writer *writer, uint64_t sequence);

/**
 * Makes all changes durable and visible, at once. It ends the transaction. If a fifth of the file
 * is then waste, it also compacts. Should that fail, the commit still stands and succeeds, and
 * ::FPI_INDEX_COMPACTION_STATUS gives the cause.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_writer_commit(fpi_writer *writer, fpi_error *error);

/** Releases @p writer, and discards what it has not committed. */
FPI_API void fpi_writer_release(fpi_writer *writer);

/**
 * Rewrites the index at @p path without its removed prints, of which nothing then remains. It
 * trains again unless the centroids were the caller's or have learnt from 20,000 prints. Searches
 * go on meanwhile. It needs room for a copy, and rebuilds each segment that has a removed print, so
 * remove in batches.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_compact(fpi_context *context, const char *path, const fpi_options *options,
                               fpi_error *error);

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
 * stay valid and unchanged until the index, and all handles made from it, are released.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_index_open_buffer(fpi_context *context, const void *bytes, size_t size,
                                         fpi_index **index, fpi_error *error);

/**
 * Builds an @p index of @p prints in memory alone. The other arguments are those of
 * fpi_writer_create() and fpi_writer_add().
 *
 * @return A status.
 */
FPI_API fpi_status fpi_index_build(fpi_context *context, const fpi_prints *prints,
                                   const uint64_t *ids, const fpi_centroids *centroids,
                                   const fpi_options *options, fpi_index **index, fpi_error *error);

/**
 * Makes @p count @p shards one @p index, which follows their commits and answers as a single index
 * of all their prints would. They must have equal centroids and no id in common.
 *
 * @return A status; ::FPI_ERROR_BACKEND or ::FPI_ERROR_DUPLICATE_ID, naming the shards, if not.
 */
FPI_API fpi_status fpi_index_join(fpi_index *const *shards, size_t count, fpi_index **index,
                                  fpi_error *error);

/**
 * Gives a handle, @p pinned, that never sees prints enrolled after now. Later removals still hide
 * prints from it.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_index_pin(fpi_index *index, fpi_index **pinned, fpi_error *error);

/**
 * Writes the latest commit of @p index to a new file at @p path, whole or not at all and without
 * removed prints, while writers go on. This backs up a live index, and merges joined shards within
 * the memory budget.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_index_save(fpi_index *index, const char *path, const fpi_options *options,
                                  fpi_error *error);

/** Brings @p index into memory, so that even the first search is quick. @return A status. */
FPI_API fpi_status fpi_index_warm(fpi_index *index, const fpi_options *options, fpi_error *error);

/** Sets @p count to how many prints of @p index pass the filters of @p options. @return A status.
 */
FPI_API fpi_status fpi_index_count(fpi_index *index, const fpi_options *options, uint64_t *count,
                                   fpi_error *error);

/** Lists the @p ids that pass the filters of @p options, rising, in one column. @return A status.
 */
FPI_API fpi_status fpi_index_ids(fpi_index *index, const fpi_options *options, fpi_array **ids,
                                 fpi_error *error);

/**
 * Appends the prints with these @p count @p ids to @p prints, with their attributes and labels.
 * Positions are in whole pixels. On failure none is appended.
 *
 * @return A status; ::FPI_ERROR_NOT_FOUND if one is not enrolled.
 */
FPI_API fpi_status fpi_index_read(fpi_index *index, const uint64_t *ids, size_t count,
                                  fpi_prints *prints, fpi_error *error);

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

/** The ranked candidates of one search, and the commit that it saw. Immutable. */
typedef struct fpi_results fpi_results;

/** Creates a @p query with the search @p options and no probe yet. @return A status. */
FPI_API fpi_status fpi_query_create(fpi_context *context, const fpi_options *options,
                                    fpi_query **query, fpi_error *error);

/** Gives @p query other @p options, and keeps its probe and its working memory. */
FPI_API void fpi_query_set_options(fpi_query *query, const fpi_options *options);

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

/**
 * Searches @p index for the probe of @p query, on all the context's threads. Enrolled latents are
 * searched as such, so a new rolled print finds the unsolved ones.
 *
 * @return A status.
 */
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

/** The most prints in one search by subject. */
enum fpi_subject_limit { FPI_MAX_SUBJECT_PROBES = 32 /**< See above. */ };

/**
 * Ranks subjects by their summed evidence for @p prints, which are fingers or latents of one
 * person. Each candidate is a subject, shown by its best print. Unsearchable probes add nothing.
 * The shortlist option and a rescorer are refused.
 *
 * @return A status; ::FPI_ERROR_UNSEARCHABLE if no probe is searchable.
 */
FPI_API fpi_status fpi_search_subject(fpi_index *index, const fpi_prints *prints,
                                      const fpi_options *options, fpi_results **results,
                                      fpi_error *error);

/** Bits of fpi_results_flags(). */
enum fpi_candidate_flag {
    FPI_CANDIDATE_PASSES = 1,       /**< Its rate is within ::FPI_OPTION_THRESHOLD. */
    FPI_CANDIDATE_EXTRAPOLATED = 2, /**< Its rate lies beyond the calibration's data. */
    FPI_CANDIDATE_LATENT = 4,       /**< It or the probe is a latent, so an examiner must decide. */
    FPI_CANDIDATE_MIRRORED = 8      /**< It matches the probe's mirror image. */
};

/** What a search or a comparison comes to under ::FPI_OPTION_THRESHOLD. */
enum fpi_decision {
    FPI_DECISION_NONE = 0,   /**< There was no threshold, or the search could not run. */
    FPI_DECISION_NO_HIT = 1, /**< No candidate passes. */
    FPI_DECISION_HIT = 2,    /**< A full print passes for a full print. */
    FPI_DECISION_EXAMINE = 3 /**< A latent passes: for an examiner, and no identification. */
};

/** Keys for fpi_results_statistic(). */
enum fpi_statistic_key {
    FPI_STATISTIC_ELIGIBLE = 1,    /**< Prints that passed the filters. */
    FPI_STATISTIC_SHORTLISTED = 2, /**< Prints that the backend put forward. */
    FPI_STATISTIC_FOLLOWED = 3,    /**< Those that passed the first check. */
    FPI_STATISTIC_COMPARED = 4,    /**< Full comparisons. */
    FPI_STATISTIC_NANOSECONDS = 5, /**< Wall time. */
    FPI_STATISTIC_SEQUENCE = 6,    /**< The ::FPI_INDEX_SEQUENCE of the commit that was searched. */
    FPI_STATISTIC_PROBES = 7       /**< 1, or the prints of a search by subject. */
};

/** @return A constant phrase for @p decision, one of ::fpi_decision. */
FPI_API const char *fpi_decision_text(uint32_t decision);

/** @return ::FPI_OK if the search behind @p results ran, or else ::FPI_ERROR_UNSEARCHABLE. */
FPI_API fpi_status fpi_results_status(const fpi_results *results);

/** @return Why the search behind @p results did not run, or NULL if it did. */
FPI_API const char *fpi_results_reason(const fpi_results *results);

/** @return The ::fpi_decision that @p results come to. */
FPI_API uint32_t fpi_results_decision(const fpi_results *results);

/** @return The figure under @p key, one of ::fpi_statistic_key, for the search behind @p results.
 */
FPI_API uint64_t fpi_results_statistic(const fpi_results *results, uint32_t key);

/** @return How many candidates @p results holds. */
FPI_API size_t fpi_results_count(const fpi_results *results);

/** @return The ids in @p results, best first. Equal scores go to the lower id. */
FPI_API const uint64_t *fpi_results_ids(const fpi_results *results);

/** @return The scores in @p results, in the order of the ids. Higher is more alike. */
FPI_API const double *fpi_results_scores(const fpi_results *results);

/**
 * @return For each candidate in @p results, its false-alarm rate: the estimated chance that some
 *         stranger among the prints that pass the filters scores as high. NaN where there is none:
 *         in a shortlist, and beyond rank 100 of a paper profile.
 */
FPI_API const double *fpi_results_rates(const fpi_results *results);

/** @return For each candidate in @p results, a set of ::fpi_candidate_flag. */
FPI_API const uint32_t *fpi_results_flags(const fpi_results *results);

/** @return For each candidate in @p results, its subject or ::FPI_SUBJECT_NONE. */
FPI_API const uint64_t *fpi_results_subjects(const fpi_results *results);

/** @return For each candidate in @p results, its tags. */
FPI_API const uint64_t *fpi_results_tags(const fpi_results *results);

/** @return For each candidate in @p results, its finger position. */
FPI_API const uint8_t *fpi_results_fingers(const fpi_results *results);

/** @return The label of the candidate at @p place, from 0. It lasts as long as @p results. */
FPI_API const char *fpi_results_label(const fpi_results *results, size_t place);

/** Two prints, compared. Immutable. */
typedef struct fpi_match fpi_match;

/**
 * Explains how the candidate at @p place matches the probe.
 *
 * @param results The answer to a search.
 * @param place Which candidate, from 0.
 * @param probe 0, or in a search by subject the number of one of its prints.
 * @param[out] match The new handle.
 * @param[out] error The cause of a failure.
 * @return A status; ::FPI_ERROR_NOT_FOUND if none of the subject's prints goes with that probe.
 */
FPI_API fpi_status fpi_results_explain(const fpi_results *results, size_t place, size_t probe,
                                       fpi_match **match, fpi_error *error);

/** Releases @p results. */
FPI_API void fpi_results_release(fpi_results *results);

/** @} */

/** @defgroup compare Comparing two prints
 * @{ */

/** Two minutiae that are taken to be the same. */
typedef struct fpi_minutia_pair {
    uint32_t probe;     /**< Its place in the probe, from 0, in the caller's order. */
    uint32_t candidate; /**< Its place in the candidate. */
} fpi_minutia_pair;

/**
 * Keys for fpi_match_get(). The probe fits the candidate once it is mirrored (x to -x) if the flags
 * say so, turned counter-clockwise about the origin, and shifted.
 */
enum fpi_match_key {
    FPI_MATCH_SCORE = 1,    /**< As in a search; minus infinity if nothing matches. */
    FPI_MATCH_RATE = 2,     /**< The estimated chance that one stranger scores as high. */
    FPI_MATCH_FLAGS = 3,    /**< A set of ::fpi_candidate_flag. */
    FPI_MATCH_DECISION = 4, /**< One of ::fpi_decision. */
    FPI_MATCH_ROTATION = 5, /**< Degrees, from -180 to 180. */
    FPI_MATCH_SHIFT_X = 6,  /**< Pixels. */
    FPI_MATCH_SHIFT_Y = 7   /**< Pixels. */
};

/**
 * Compares print @p probe of @p probes with print @p candidate of @p candidates, as a search would.
 *
 * @return A status; ::FPI_ERROR_UNSEARCHABLE if either has a defect.
 */
FPI_API fpi_status fpi_compare(fpi_context *context, const fpi_prints *probes, size_t probe,
                               const fpi_prints *candidates, size_t candidate,
                               const fpi_options *options, fpi_match **match, fpi_error *error);

/** @return The figure under @p key, one of ::fpi_match_key, or NaN if @p match has none. */
FPI_API double fpi_match_get(const fpi_match *match, uint32_t key);

/** @return The @p count paired minutiae of @p match. */
FPI_API const fpi_minutia_pair *fpi_match_pairs(const fpi_match *match, size_t *count);

/** @return The probe, as print 0, and the candidate, as print 1. They belong to @p match. */
FPI_API const fpi_prints *fpi_match_prints(const fpi_match *match);

/** Releases @p match. */
FPI_API void fpi_match_release(fpi_match *match);

/** @} */

/** @defgroup calibration False-alarm rates
 * @{ */

/** How often strangers reach each score. Immutable, so any number of threads may share one. */
typedef struct fpi_calibration fpi_calibration;

/** Keys for fpi_calibration_get(). */
enum fpi_calibration_key {
    /** Pairs of strangers with a latent; 0 keeps the built-in rates. */
    FPI_CALIBRATION_LATENT_PAIRS = 1,
    FPI_CALIBRATION_FULL_PAIRS = 2 /**< Likewise, of two full prints. */
};

/**
 * Measures a @p calibration on the caller's own gallery. A probe's strangers are all prints of
 * @p index but the one with its id, those of its subject, and those that @p mates name.
 *
 * @param index The gallery.
 * @param probes Latents, full prints or both; NULL for a sample of the enrolled prints.
 * @param mates NULL, or @p mate_count pairs of a probe's number and a mate's id.
 * @param mate_count How many pairs.
 * @param options The search options.
 * @param[out] calibration The new handle.
 * @param[out] error The cause of a failure.
 * @return A status; ::FPI_ERROR_ARGUMENT if there are too few pairs to learn from.
 */
FPI_API fpi_status fpi_calibrate(fpi_index *index, const fpi_prints *probes, const uint64_t *mates,
                                 size_t mate_count, const fpi_options *options,
                                 fpi_calibration **calibration, fpi_error *error);

/** @return The figure of @p calibration under @p key, one of ::fpi_calibration_key. */
FPI_API uint64_t fpi_calibration_get(const fpi_calibration *calibration, uint32_t key);

/** Writes @p calibration to @p path, whole or not at all. @return A status. */
FPI_API fpi_status fpi_calibration_save(const fpi_calibration *calibration, const char *path,
                                        const fpi_options *options, fpi_error *error);

/** Reads a @p calibration from the file at @p path. @return A status. */
FPI_API fpi_status fpi_calibration_load(fpi_context *context, const char *path,
                                        fpi_calibration **calibration, fpi_error *error);

/** Makes rates come from @p calibration, or from the built-in one if it is NULL. */
FPI_API void fpi_options_set_calibration(fpi_options *options, const fpi_calibration *calibration);

/** Releases @p calibration. */
FPI_API void fpi_calibration_release(fpi_calibration *calibration);

/** @} */

/** @defgroup duplicates Duplicates
 * @{ */

/** Two full prints of one finger that are not recorded as the same finger of the same subject. */
typedef struct fpi_duplicate {
    uint64_t id;    /**< The print that was checked. */
    uint64_t other; /**< The one that it repeats. */
    double score;   /**< As in a search. */
    double rate;    /**< As in a search. */
} fpi_duplicate;

/** The duplicates that one call found, in the order checked. Immutable. */
typedef struct fpi_duplicates fpi_duplicates;

/**
 * Checks each of these @p count enrolled @p ids against the prints with lower ids. Ids that are no
 * longer enrolled are passed over. To check a gallery, give it fpi_index_ids() a slice at a time;
 * to resume, start at a later slice. The threshold is 0.0001 unless @p options have one.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_dedupe(fpi_index *index, const uint64_t *ids, size_t count,
                              const fpi_options *options, fpi_duplicates **duplicates,
                              fpi_error *error);

/**
 * Checks @p prints, which are about to be enrolled under @p ids, against @p index and against each
 * other. A print never repeats the one that it replaces.
 *
 * @return A status.
 */
FPI_API fpi_status fpi_dedupe_new(fpi_index *index, const fpi_prints *prints, const uint64_t *ids,
                                  const fpi_options *options, fpi_duplicates **duplicates,
                                  fpi_error *error);

/** @return The @p count pairs in @p duplicates. */
FPI_API const fpi_duplicate *fpi_duplicates_pairs(const fpi_duplicates *duplicates, size_t *count);

/** Releases @p duplicates. */
FPI_API void fpi_duplicates_release(fpi_duplicates *duplicates);

/** @} */

#ifdef __cplusplus
}
#endif

#endif
