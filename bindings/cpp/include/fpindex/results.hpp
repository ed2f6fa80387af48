/**
 * @file results.hpp
 * @brief Candidates, and comparisons of two prints.
 */
#ifndef FPINDEX_RESULTS_HPP
#define FPINDEX_RESULTS_HPP

#include "options.hpp"

namespace fpindex {

using MinutiaPair = fpi_minutia_pair; /**< Two minutiae that are taken to be the same. */

/** See ::fpi_decision. */
enum class Decision : uint32_t {
    none = FPI_DECISION_NONE,
    no_hit = FPI_DECISION_NO_HIT,
    hit = FPI_DECISION_HIT,
    examine = FPI_DECISION_EXAMINE
};

/** fpi_decision_text() */
inline std::string to_string(Decision decision) {
    return fpi_decision_text(detail::number(decision));
}

/** See ::fpi_statistic_key. */
enum class Statistic : uint32_t {
    eligible = FPI_STATISTIC_ELIGIBLE,
    shortlisted = FPI_STATISTIC_SHORTLISTED,
    followed = FPI_STATISTIC_FOLLOWED,
    compared = FPI_STATISTIC_COMPARED,
    nanoseconds = FPI_STATISTIC_NANOSECONDS,
    sequence = FPI_STATISTIC_SEQUENCE,
    probes = FPI_STATISTIC_PROBES
};

/** A set of ::fpi_candidate_flag. */
struct Flags {
    uint32_t bits; /**< All of them. */

    /** ::FPI_CANDIDATE_PASSES */
    bool passes() const noexcept { return bits & FPI_CANDIDATE_PASSES; }
    /** ::FPI_CANDIDATE_EXTRAPOLATED */
    bool extrapolated() const noexcept { return bits & FPI_CANDIDATE_EXTRAPOLATED; }
    /** ::FPI_CANDIDATE_LATENT */
    bool latent() const noexcept { return bits & FPI_CANDIDATE_LATENT; }
    /** ::FPI_CANDIDATE_MIRRORED */
    bool mirrored() const noexcept { return bits & FPI_CANDIDATE_MIRRORED; }
};

/** An enrolled print, or a subject, that a search found. */
struct Candidate {
    uint64_t id;       /**< The print. */
    double score;      /**< Higher is more alike. */
    double rate;       /**< See fpi_results_rates(). */
    Flags flags;       /**< What else is known of the match. */
    uint64_t subject;  /**< The person, or #no_subject. */
    uint64_t tags;     /**< As enrolled. */
    int finger;        /**< As enrolled. */
    std::string label; /**< As enrolled. */
};

/** See ::fpi_match. */
class Match : public Handle<fpi_match, fpi_match_release> {
  public:
    /** Takes over @p handle. */
    explicit Match(Handle handle) noexcept : Handle(std::move(handle)) {}

    /** ::FPI_MATCH_SCORE */
    double score() const { return figure(FPI_MATCH_SCORE); }
    /** ::FPI_MATCH_RATE */
    double rate() const { return figure(FPI_MATCH_RATE); }
    /** ::FPI_MATCH_FLAGS */
    Flags flags() const { return {static_cast<uint32_t>(figure(FPI_MATCH_FLAGS))}; }
    /** ::FPI_MATCH_DECISION */
    Decision decision() const {
        return Decision{static_cast<uint32_t>(figure(FPI_MATCH_DECISION))};
    }
    /** ::FPI_MATCH_ROTATION */
    double rotation() const { return figure(FPI_MATCH_ROTATION); }
    /** ::FPI_MATCH_SHIFT_X */
    double shift_x() const { return figure(FPI_MATCH_SHIFT_X); }
    /** ::FPI_MATCH_SHIFT_Y */
    double shift_y() const { return figure(FPI_MATCH_SHIFT_Y); }
    /** fpi_match_pairs() */
    std::vector<MinutiaPair> pairs() const { return detail::copied(fpi_match_pairs, get()); }
    /** fpi_match_prints() */
    PrintsView prints() const & { return PrintsView(fpi_match_prints(get())); }
    /** The prints would not outlive a temporary. */
    PrintsView prints() const && = delete;

  private:
    double figure(uint32_t key) const { return fpi_match_get(get(), key); }
};

/** fpi_compare() */
inline Match compare(const Context &context, PrintsView probes, size_t probe, PrintsView candidates,
                     size_t candidate, Maybe<Options> options = {}) {
    return Match(Match::make(fpi_compare, context.get(), probes.get(), probe, candidates.get(),
                             candidate, options.get()));
}

/** See ::fpi_results. */
class Results : public Handle<fpi_results, fpi_results_release> {
  public:
    /** Takes over @p handle. */
    explicit Results(Handle handle) noexcept : Handle(std::move(handle)) {}

    /** fpi_results_status() */
    Status status() const { return static_cast<Status>(fpi_results_status(get())); }
    /** fpi_results_reason() */
    std::optional<std::string> reason() const {
        return detail::optional_text(fpi_results_reason(get()));
    }
    /** fpi_results_decision() */
    Decision decision() const { return Decision{fpi_results_decision(get())}; }
    /** fpi_results_statistic() */
    uint64_t statistic(Statistic key) const {
        return fpi_results_statistic(get(), detail::number(key));
    }

    /** fpi_results_count() */
    size_t size() const { return fpi_results_count(get()); }
    /** Whether there is no candidate. */
    bool empty() const { return size() == 0; }
    /** The candidate at @p place, from 0. Throws if there is none. */
    Candidate operator[](size_t place) const {
        if (place >= size())
            throw Error(Status::argument, "there is no candidate " + std::to_string(place) +
                                              " in a list of " + std::to_string(size()));
        const fpi_results *raw = get();
        return {fpi_results_ids(raw)[place],      fpi_results_scores(raw)[place],
                fpi_results_rates(raw)[place],    {fpi_results_flags(raw)[place]},
                fpi_results_subjects(raw)[place], fpi_results_tags(raw)[place],
                fpi_results_fingers(raw)[place],  fpi_results_label(raw, place)};
    }
    /** All candidates, best first. */
    std::vector<Candidate> candidates() const {
        std::vector<Candidate> all;
        all.reserve(size());
        while (all.size() < size())
            all.push_back((*this)[all.size()]);
        return all;
    }

    /** fpi_results_explain() */
    Match explain(size_t place, size_t probe = 0) const {
        return Match(Match::make(fpi_results_explain, get(), place, probe));
    }
};

} // namespace fpindex

#endif
