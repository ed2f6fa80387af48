/**
 * @file index.hpp
 * @brief Centroids, queries, and opening and searching an index.
 */
#ifndef FPINDEX_INDEX_HPP
#define FPINDEX_INDEX_HPP

#include "results.hpp"

namespace fpindex {

using Duplicate = fpi_duplicate; /**< Two full prints of one finger. */

/** See ::fpi_feature. */
enum class Feature : uint32_t {
    cylinder_codes = FPI_FEATURE_CYLINDER_CODES,
    cylinder_masks = FPI_FEATURE_CYLINDER_MASKS,
    cylinder_minutiae = FPI_FEATURE_CYLINDER_MINUTIAE,
    cluster_centres = FPI_FEATURE_CLUSTER_CENTRES,
    triplets = FPI_FEATURE_TRIPLETS
};

/** See ::fpi_centroids. */
class Centroids : public Handle<fpi_centroids, fpi_centroids_release> {
  public:
    /** Takes over @p handle. */
    explicit Centroids(Handle handle) noexcept : Handle(std::move(handle)) {}
    /** fpi_centroids_train() */
    static Centroids train(const Context &context, PrintsView sample, Maybe<Options> options = {}) {
        return Centroids(make(fpi_centroids_train, context.get(), sample.get(), options.get()));
    }
    /** fpi_centroids_load() */
    static Centroids load(const Context &context, const Path &path) {
        return Centroids(make(fpi_centroids_load, context.get(), detail::c_path(path)));
    }

    /** fpi_centroids_save() */
    void save(const Path &path, Maybe<Options> options = {}) const {
        detail::call(fpi_centroids_save, get(), detail::c_path(path), options.get());
    }
    /** fpi_centroids_backend() */
    std::string backend() const { return fpi_centroids_backend(get()); }
    /** fpi_centroids_profile() */
    std::string profile() const { return fpi_centroids_profile(get()); }
    /** fpi_centroids_settings() */
    std::string settings() const { return fpi_centroids_settings(get()); }
    /** fpi_centroids_features(). The cluster centres take no print. */
    Array features(Feature feature, PrintsView prints = PrintsView(nullptr),
                   size_t print = 0) const {
        return Array(Array::make(fpi_centroids_features, get(), detail::number(feature),
                                 prints.get(), print));
    }
};

/** See ::fpi_query. */
class Query : public Handle<fpi_query, fpi_query_release> {
  public:
    /** fpi_query_create() */
    explicit Query(const Context &context, Maybe<Options> options = {})
        : Handle(make(fpi_query_create, context.get(), options.get())),
          callbacks_(Options::callbacks(options)) {}

    /** fpi_query_set_options() */
    Query &set_options(Maybe<Options> options) {
        fpi_query_set_options(get(), options.get());
        callbacks_ = Options::callbacks(options);
        return *this;
    }
    /** fpi_query_set_print() */
    Query &set_print(PrintsView prints, size_t print) {
        detail::call(fpi_query_set_print, get(), prints.get(), print);
        return *this;
    }

  private:
    detail::Callbacks callbacks_;
};

/** A probe, and an enrolled print of the same finger. */
struct Mate {
    uint64_t probe; /**< The probe's number. */
    uint64_t id;    /**< The enrolled print. */
};

/** fpi_mates_load() */
inline std::vector<Mate> load_mates(const Context &context, const Path &path) {
    const auto cells =
        Array(Array::make(fpi_mates_load, context.get(), detail::c_path(path))).cells<uint64_t>();
    std::vector<Mate> mates(cells.size() / 2);
    for (size_t i = 0; i < mates.size(); i++)
        mates[i] = {cells[2 * i], cells[2 * i + 1]};
    return mates;
}

/** fpi_ids_load() */
inline std::vector<uint64_t> load_ids(const Context &context, const Path &path) {
    return Array(Array::make(fpi_ids_load, context.get(), detail::c_path(path))).cells<uint64_t>();
}

/** See ::fpi_index_key. */
enum class Figure : uint32_t {
    prints = FPI_INDEX_PRINTS,
    unsearchable = FPI_INDEX_UNSEARCHABLE,
    minutiae = FPI_INDEX_MINUTIAE,
    segments = FPI_INDEX_SEGMENTS,
    bytes = FPI_INDEX_BYTES,
    format_version = FPI_INDEX_FORMAT_VERSION,
    sequence = FPI_INDEX_SEQUENCE,
    next_id = FPI_INDEX_NEXT_ID,
    removed = FPI_INDEX_REMOVED,
    tail = FPI_INDEX_TAIL,
    dead_bytes = FPI_INDEX_DEAD_BYTES,
    latents = FPI_INDEX_LATENTS,
    compaction_status = FPI_INDEX_COMPACTION_STATUS
};

/** See ::fpi_index. */
class Index : public Handle<fpi_index, fpi_index_release> {
  public:
    /** Takes over @p handle. */
    explicit Index(Handle handle) noexcept : Handle(std::move(handle)) {}
    /** fpi_index_open() */
    static Index open(const Context &context, const Path &path) {
        return Index(make(fpi_index_open, context.get(), detail::c_path(path)));
    }
    /** fpi_index_open_buffer(). The bytes are not copied, and must outlive all that uses them. */
    static Index open_buffer(const Context &context, const void *bytes, size_t size) {
        return Index(make(fpi_index_open_buffer, context.get(), bytes, size));
    }
    /** fpi_index_build() */
    static Index build(const Context &context, PrintsView prints, Ids ids = {},
                       Maybe<Options> options = {}, Maybe<Centroids> centroids = {}) {
        return Index(make(fpi_index_build, context.get(), prints.get(), ids.of(prints),
                          centroids.get(), options.get()));
    }
    /** fpi_index_join() */
    static Index join(const std::vector<std::reference_wrapper<const Index>> &shards) {
        std::vector<fpi_index *> raw;
        raw.reserve(shards.size());
        for (const Index &shard : shards)
            raw.push_back(shard.get());
        return Index(make(fpi_index_join, raw.data(), raw.size()));
    }
    /** fpi_index_pin() */
    Index pin() const { return Index(make(fpi_index_pin, get())); }

    /** fpi_index_save() */
    void save(const Path &path, Maybe<Options> options = {}) const {
        detail::call(fpi_index_save, get(), detail::c_path(path), options.get());
    }
    /** fpi_index_warm() */
    void warm(Maybe<Options> options = {}) const {
        detail::call(fpi_index_warm, get(), options.get());
    }
    /** fpi_index_verify() */
    void verify(Maybe<Options> options = {}) const {
        detail::call(fpi_index_verify, get(), options.get());
    }
    /** fpi_index_get() */
    uint64_t figure(Figure key) const {
        uint64_t value = 0;
        detail::call(fpi_index_get, get(), detail::number(key), &value);
        return value;
    }
    /** fpi_index_count() */
    uint64_t count(Maybe<Options> filters = {}) const {
        uint64_t value = 0;
        detail::call(fpi_index_count, get(), filters.get(), &value);
        return value;
    }
    /** fpi_index_ids() */
    std::vector<uint64_t> ids(Maybe<Options> filters = {}) const {
        return Array(Array::make(fpi_index_ids, get(), filters.get())).cells<uint64_t>();
    }
    /** fpi_index_read() */
    void read(Span<uint64_t> wanted, Prints &prints) const {
        detail::call(fpi_index_read, get(), wanted.data(), wanted.size(), prints.get());
    }
    /** fpi_index_centroids() */
    Centroids centroids() const { return Centroids(Centroids::make(fpi_index_centroids, get())); }

    /** fpi_search() */
    Results search(Query &query) const {
        return Results(Results::make(fpi_search, get(), query.get()));
    }
    /** fpi_search_batch() */
    std::vector<Results> search_batch(PrintsView probes, Maybe<Options> options = {}) const {
        std::vector<fpi_results *> raw(probes.size() + 1); // never null
        std::vector<Results> all;
        all.reserve(probes.size()); // nothing may throw between the call and the adoption
        fpi_error error;
        const fpi_status status =
            fpi_search_batch(get(), probes.get(), options.get(), raw.data(), &error);
        for (size_t i = 0; i + 1 < raw.size(); i++)
            all.emplace_back(Results::Handle(raw[i]));
        detail::check(status, error);
        return all;
    }
    /** fpi_search_subject() */
    Results search_subject(PrintsView probes, Maybe<Options> options = {}) const {
        return Results(Results::make(fpi_search_subject, get(), probes.get(), options.get()));
    }

    /** fpi_calibrate(), on a sample of the enrolled prints. */
    Calibration calibrate(Maybe<Options> options = {}) const {
        return calibrate(PrintsView(nullptr), {}, options);
    }
    /** fpi_calibrate() */
    Calibration calibrate(PrintsView probes, Span<Mate> mates, Maybe<Options> options = {}) const {
        std::vector<uint64_t> cells;
        for (size_t i = 0; i < mates.size(); i++)
            cells.insert(cells.end(), {mates.data()[i].probe, mates.data()[i].id});
        return Calibration(Calibration::make(fpi_calibrate, get(), probes.get(), cells.data(),
                                             mates.size(), options.get()));
    }

    /** fpi_dedupe() */
    std::vector<Duplicate> dedupe(Span<uint64_t> checked, Maybe<Options> options = {}) const {
        return duplicates(fpi_dedupe, checked.data(), checked.size(), options.get());
    }
    /** fpi_dedupe_new() */
    std::vector<Duplicate> dedupe_new(PrintsView prints, Span<uint64_t> new_ids,
                                      Maybe<Options> options = {}) const {
        return duplicates(fpi_dedupe_new, prints.get(), Ids(new_ids).of(prints), options.get());
    }

  private:
    template <class Function, class... Arguments>
    std::vector<Duplicate> duplicates(Function function, Arguments... arguments) const {
        using Found = fpindex::Handle<fpi_duplicates, fpi_duplicates_release>;
        return detail::copied(fpi_duplicates_pairs,
                              Found::make(function, get(), arguments...).get());
    }
};

} // namespace fpindex

#endif
