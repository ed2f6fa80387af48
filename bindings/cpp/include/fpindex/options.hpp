/**
 * @file options.hpp
 * @brief Options, their callbacks and calibrations.
 */
#ifndef FPINDEX_OPTIONS_HPP
#define FPINDEX_OPTIONS_HPP

#include "prints.hpp"

#include <chrono>
#include <functional>
#include <string_view>

namespace fpindex {

/** See ::fpi_effort. */
enum class Effort : uint32_t {
    fast = FPI_EFFORT_FAST,
    balanced = FPI_EFFORT_BALANCED,
    thorough = FPI_EFFORT_THOROUGH,
    exhaustive = FPI_EFFORT_EXHAUSTIVE
};

/** See ::fpi_progress_fn. To stop the call, this and the other callbacks throw. */
using Progress = std::function<void(std::string_view stage, double fraction)>;
/** Whether a print may be returned. See ::fpi_predicate_fn. */
using Predicate = std::function<bool(uint64_t id, uint64_t subject, uint64_t tags)>;
/** Returns a score for each candidate. The lists are lent for the call. See ::fpi_rescore_fn. */
using Rescorer =
    std::function<std::vector<double>(PrintsView probes, size_t probe, PrintsView candidates)>;

namespace detail {

/* C copies only pointers to these, so whatever keeps options shares them. */
struct Callbacks {
    std::shared_ptr<Progress> progress;
    std::shared_ptr<Predicate> predicate;
    std::shared_ptr<Rescorer> rescorer;
};

inline int32_t report(void *user, const char *stage, double fraction) noexcept {
    return guarded([&] { (*static_cast<Progress *>(user))(stage, fraction); });
}

inline int32_t filter(void *user, size_t count, const uint64_t *ids, const uint64_t *subjects,
                      const uint64_t *tags, uint8_t *keep) noexcept {
    return guarded([&] {
        for (size_t i = 0; i < count; i++)
            keep[i] = (*static_cast<Predicate *>(user))(ids[i], subjects[i], tags[i]);
    });
}

inline int32_t rescore(void *user, const fpi_prints *probes, size_t probe,
                       const fpi_prints *candidates, double *scores) noexcept {
    return guarded([&] {
        const PrintsView list(candidates);
        const auto given = (*static_cast<Rescorer *>(user))(PrintsView(probes), probe, list);
        if (given.size() != list.size())
            throw Error(Status::argument, "the rescorer must give one score for each candidate");
        for (const double score : given)
            *scores++ = score;
    });
}

} // namespace detail

/** See ::fpi_calibration. */
class Calibration : public Handle<fpi_calibration, fpi_calibration_release> {
  public:
    /** Takes over @p handle. */
    explicit Calibration(Handle handle) noexcept : Handle(std::move(handle)) {}
    /** fpi_calibration_load() */
    static Calibration load(const Context &context, const Path &path) {
        return Calibration(make(fpi_calibration_load, context.get(), detail::c_path(path)));
    }

    /** fpi_calibration_save() */
    inline void save(const Path &path, Maybe<Options> options = {}) const;
    /** ::FPI_CALIBRATION_LATENT_PAIRS */
    uint64_t latent_pairs() const {
        return fpi_calibration_get(get(), FPI_CALIBRATION_LATENT_PAIRS);
    }
    /** ::FPI_CALIBRATION_FULL_PAIRS */
    uint64_t full_pairs() const { return fpi_calibration_get(get(), FPI_CALIBRATION_FULL_PAIRS); }
};

/** See ::fpi_options. Setters can be chained. */
class Options : public Handle<fpi_options, fpi_options_release> {
  public:
    /** fpi_options_create() */
    explicit Options(const Context &context) : Handle(make(fpi_options_create, context.get())) {}

    /** ::FPI_OPTION_BACKEND */
    Options &backend(const std::string &name) { return text(FPI_OPTION_BACKEND, name); }
    /** ::FPI_OPTION_PROFILE */
    Options &profile(const std::string &name) { return text(FPI_OPTION_PROFILE, name); }
    /** fpi_options_set_setting() */
    Options &setting(const std::string &name, const std::string &value) {
        return change(fpi_options_set_setting, detail::c_text(name), detail::c_text(value));
    }
    /** ::FPI_OPTION_MEMORY_BUDGET */
    Options &memory_budget(int64_t bytes) { return set(FPI_OPTION_MEMORY_BUDGET, bytes); }
    /** ::FPI_OPTION_SEGMENT_PRINTS */
    Options &segment_prints(int64_t count) { return set(FPI_OPTION_SEGMENT_PRINTS, count); }
    /** ::FPI_OPTION_REPLACE_FILE */
    Options &replace_file(bool on = true) { return set(FPI_OPTION_REPLACE_FILE, on); }
    /** ::FPI_OPTION_WAIT */
    Options &wait(std::chrono::milliseconds time) { return set(FPI_OPTION_WAIT, time.count()); }

    /** ::FPI_OPTION_TOP */
    Options &top(int64_t count) { return set(FPI_OPTION_TOP, count); }
    /** ::FPI_OPTION_LATENT */
    Options &latent(bool on = true) { return set(FPI_OPTION_LATENT, on); }
    /** ::FPI_OPTION_ROTATION */
    Options &rotation(int64_t degrees) { return set(FPI_OPTION_ROTATION, degrees); }
    /** ::FPI_OPTION_EFFORT */
    Options &effort(Effort level) { return set(FPI_OPTION_EFFORT, level); }
    /** ::FPI_OPTION_THRESHOLD */
    Options &threshold(double rate) {
        return change(fpi_options_set_real, uint32_t{FPI_OPTION_THRESHOLD}, rate);
    }
    /** ::FPI_OPTION_GALLERY_SIZE */
    Options &gallery_size(int64_t count) { return set(FPI_OPTION_GALLERY_SIZE, count); }
    /** ::FPI_OPTION_SHORTLIST */
    Options &shortlist(bool on = true) { return set(FPI_OPTION_SHORTLIST, on); }
    /** ::FPI_OPTION_RESCORED */
    Options &rescored(int64_t count) { return set(FPI_OPTION_RESCORED, count); }
    /** ::FPI_OPTION_TRUST_FINGERS */
    Options &trust_fingers(bool on = true) { return set(FPI_OPTION_TRUST_FINGERS, on); }
    /** fpi_options_set_calibration() */
    Options &calibration(Maybe<Calibration> rates) {
        fpi_options_set_calibration(get(), rates.get());
        return *this;
    }

    /** ::FPI_OPTION_FINGERS, as a list of finger positions. An empty one admits all. */
    Options &fingers(Span<int> positions) { return set(FPI_OPTION_FINGERS, bits(positions)); }
    /** ::FPI_OPTION_IMPRESSIONS, as a list of impression types. An empty one admits all. */
    Options &impressions(Span<int> types) { return set(FPI_OPTION_IMPRESSIONS, bits(types)); }
    /** ::FPI_OPTION_TAGS_ALL */
    Options &tags_all(uint64_t tags) { return set(FPI_OPTION_TAGS_ALL, tags); }
    /** ::FPI_OPTION_TAGS_ANY */
    Options &tags_any(uint64_t tags) { return set(FPI_OPTION_TAGS_ANY, tags); }
    /** ::FPI_OPTION_TAGS_NONE */
    Options &tags_none(uint64_t tags) { return set(FPI_OPTION_TAGS_NONE, tags); }
    /** ::FPI_OPTION_SUBJECT */
    Options &subject(uint64_t person) { return set(FPI_OPTION_SUBJECT, person); }
    /** fpi_options_set_ids(). An empty list admits nothing. */
    Options &ids(Span<uint64_t> admitted) {
        return change(fpi_options_set_ids, admitted.data(), admitted.size());
    }
    /** Lifts the filter that ids() set. */
    Options &any_id() { return change(fpi_options_set_ids, nullptr, size_t{0}); }

    /** ::FPI_OPTION_FORMAT */
    Options &format(const std::string &name) { return text(FPI_OPTION_FORMAT, name); }
    /** ::FPI_OPTION_CONVENTION */
    Options &convention(const std::string &name) { return text(FPI_OPTION_CONVENTION, name); }
    /** ::FPI_OPTION_RESOLUTION */
    Options &resolution(int64_t dpi) { return set(FPI_OPTION_RESOLUTION, dpi); }
    /** ::FPI_OPTION_SKIP_BAD */
    Options &skip_bad(bool on = true) { return set(FPI_OPTION_SKIP_BAD, on); }

    /** ::FPI_OPTION_DEADLINE */
    Options &deadline(std::chrono::milliseconds time) {
        return set(FPI_OPTION_DEADLINE, time.count());
    }
    /** fpi_options_set_cancellation() */
    Options &cancellation(Maybe<Cancellation> stop) {
        fpi_options_set_cancellation(get(), stop.get());
        return *this;
    }
    /** fpi_options_set_progress() */
    Options &progress(Progress function) {
        return hook(fpi_options_set_progress, detail::report, callbacks_.progress, function);
    }
    /** fpi_options_set_predicate() */
    Options &predicate(Predicate function) {
        return hook(fpi_options_set_predicate, detail::filter, callbacks_.predicate, function);
    }
    /** fpi_options_set_rescorer() */
    Options &rescorer(Rescorer function) {
        return hook(fpi_options_set_rescorer, detail::rescore, callbacks_.rescorer, function);
    }

    /** What a handle must hold for as long as it keeps @p options. */
    static detail::Callbacks callbacks(Maybe<Options> options) {
        return options.wrapper() ? options.wrapper()->callbacks_ : detail::Callbacks{};
    }

  private:
    template <class Function, class... Arguments>
    Options &change(Function function, Arguments... arguments) {
        detail::call(function, get(), arguments...);
        return *this;
    }
    template <class Value> Options &set(uint32_t key, Value value) {
        return change(fpi_options_set, key, static_cast<int64_t>(value));
    }
    Options &text(uint32_t key, const std::string &value) {
        return change(fpi_options_set_text, key, detail::c_text(value));
    }
    template <class Setter, class Bridge, class Function>
    Options &hook(Setter setter, Bridge bridge, std::shared_ptr<Function> &held, Function &given) {
        auto shared = given ? std::make_shared<Function>(std::move(given)) : nullptr;
        setter(get(), shared ? bridge : nullptr, shared.get());
        held = std::move(shared);
        return *this;
    }
    static uint64_t bits(Span<int> members) {
        uint64_t mask = 0;
        for (size_t i = 0; i < members.size(); i++) {
            const int member = members.data()[i];
            if (member < 0)
                throw Error(Status::argument, "a finger or an impression type is negative");
            mask |= uint64_t{1} << (member < 63 ? member : 63);
        }
        return mask;
    }

    detail::Callbacks callbacks_;
};

void Calibration::save(const Path &path, Maybe<Options> options) const {
    detail::call(fpi_calibration_save, get(), detail::c_path(path), options.get());
}

Prints &Prints::append_rows(Span<double> cells, uint32_t columns, Span<uint64_t> counts,
                            const Options &options) {
    size_t left = cells.size();
    bool fits = true;
    for (size_t i = 0; i < counts.size() && fits; i++) {
        fits = columns && counts.data()[i] <= left / columns;
        left -= counts.data()[i] * columns;
    }
    if (!fits || left)
        throw Error(Status::argument, "the counts do not add up to the rows that were given");
    detail::call(fpi_prints_append_rows, get(), cells.data(), columns, counts.data(), counts.size(),
                 options.get());
    return *this;
}

} // namespace fpindex

#endif
