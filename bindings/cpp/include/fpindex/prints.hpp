/**
 * @file prints.hpp
 * @brief Lists of prints.
 */
#ifndef FPINDEX_PRINTS_HPP
#define FPINDEX_PRINTS_HPP

#include "context.hpp"

namespace fpindex {

using Minutia = fpi_minutia;        /**< A ridge ending or a bifurcation. */
using RidgeCount = fpi_ridge_count; /**< How many ridges lie between two minutiae. */
using Core = fpi_core;              /**< The centre of a loop or a whorl. */
using Delta = fpi_delta;            /**< A place where three flows of ridges meet. */
using Vertex = fpi_vertex;          /**< A corner of a region. */

/** See ::fpi_attribute_key. */
enum class Attribute : uint32_t {
    impression = FPI_ATTRIBUTE_IMPRESSION,
    finger = FPI_ATTRIBUTE_FINGER,
    subject = FPI_ATTRIBUTE_SUBJECT,
    tags = FPI_ATTRIBUTE_TAGS,
    id = FPI_ATTRIBUTE_ID,
    has_id = FPI_ATTRIBUTE_HAS_ID,
    possible_fingers = FPI_ATTRIBUTE_POSSIBLE_FINGERS,
    tilt = FPI_ATTRIBUTE_TILT,
    tilt_uncertainty = FPI_ATTRIBUTE_TILT_UNCERTAINTY,
    mirroring = FPI_ATTRIBUTE_MIRRORING,
    width = FPI_ATTRIBUTE_WIDTH,
    height = FPI_ATTRIBUTE_HEIGHT
};

/** See ::FPI_SUBJECT_NONE. */
inline constexpr auto no_subject = static_cast<uint64_t>(FPI_SUBJECT_NONE);
/** See ::FPI_SUBJECT_NEW. */
inline constexpr auto new_subject = static_cast<uint64_t>(FPI_SUBJECT_NEW);
/** See ::FPI_SUBJECT_SAME. */
inline constexpr auto same_subject = static_cast<uint64_t>(FPI_SUBJECT_SAME);

/** What can be read of Prints and of a PrintsView. A print that is not there is an error. */
template <class List> class ReadablePrints {
  public:
    /** fpi_prints_count() */
    size_t size() const { return fpi_prints_count(raw()); }
    /** Whether there is no print. */
    bool empty() const { return size() == 0; }

    /** fpi_prints_get() */
    uint64_t attribute(size_t print, Attribute key) const {
        return fpi_prints_get(holding(print), print, detail::number(key));
    }
    /** fpi_prints_get_many(), for all prints. */
    std::vector<uint64_t> attributes(Attribute key) const {
        std::vector<uint64_t> values(size());
        if (!values.empty())
            detail::call(fpi_prints_get_many, raw(), size_t{0}, values.size(), detail::number(key),
                         values.data());
        return values;
    }

    /** fpi_prints_minutiae() */
    std::vector<Minutia> minutiae(size_t print) const {
        return detail::copied(fpi_prints_minutiae, holding(print), print);
    }
    /** fpi_prints_ridge_counts() */
    std::vector<RidgeCount> ridge_counts(size_t print) const {
        return detail::copied(fpi_prints_ridge_counts, holding(print), print);
    }
    /** fpi_prints_cores() */
    std::vector<Core> cores(size_t print) const {
        return detail::copied(fpi_prints_cores, holding(print), print);
    }
    /** fpi_prints_deltas() */
    std::vector<Delta> deltas(size_t print) const {
        return detail::copied(fpi_prints_deltas, holding(print), print);
    }
    /** fpi_prints_region() */
    std::vector<Vertex> region(size_t print) const {
        return detail::copied(fpi_prints_region, holding(print), print);
    }
    /** fpi_prints_label() */
    std::string label(size_t print) const { return fpi_prints_label(holding(print), print); }
    /** fpi_prints_fault() */
    std::optional<std::string> fault(size_t print) const {
        return detail::optional_text(fpi_prints_fault(holding(print), print));
    }
    /** fpi_prints_defect() */
    std::optional<std::string> defect(size_t print) const {
        return detail::optional_text(fpi_prints_defect(holding(print), print));
    }

  private:
    const fpi_prints *raw() const { return static_cast<const List *>(this)->get(); }

    const fpi_prints *holding(size_t print) const {
        if (print >= size())
            throw Error(Status::argument, "there is no print " + std::to_string(print) +
                                              " in a list of " + std::to_string(size()));
        return raw();
    }
};

class Options;
class PrintsView;

/** See ::fpi_prints. */
class Prints : public Handle<fpi_prints, fpi_prints_release>, public ReadablePrints<Prints> {
  public:
    /** fpi_prints_create() */
    explicit Prints(const Context &context) : Handle(make(fpi_prints_create, context.get())) {}

    /** fpi_prints_clear() */
    void clear() { fpi_prints_clear(get()); }
    /** fpi_prints_append() */
    Prints &append(Span<Minutia> minutiae) { return change(fpi_prints_append, minutiae); }
    /** fpi_prints_append_rows(). @p cells holds @p columns numbers for each minutia. */
    inline Prints &append_rows(Span<double> cells, uint32_t columns, Span<uint64_t> counts,
                               const Options &options);
    /** fpi_prints_append_copy() */
    inline Prints &append_copy(PrintsView source, size_t print);

    /** fpi_prints_set_ridge_counts() */
    Prints &set_ridge_counts(Span<RidgeCount> counts) {
        return change(fpi_prints_set_ridge_counts, counts);
    }
    /** fpi_prints_set_cores() */
    Prints &set_cores(Span<Core> cores) { return change(fpi_prints_set_cores, cores); }
    /** fpi_prints_set_deltas() */
    Prints &set_deltas(Span<Delta> deltas) { return change(fpi_prints_set_deltas, deltas); }
    /** fpi_prints_set_region() */
    Prints &set_region(Span<Vertex> corners) { return change(fpi_prints_set_region, corners); }

    /** fpi_prints_set_label() */
    Prints &set_label(size_t print, const std::string &label) {
        detail::call(fpi_prints_set_label, get(), print, detail::c_text(label));
        return *this;
    }
    /** fpi_prints_set() */
    Prints &set_attribute(size_t print, Attribute key, uint64_t value) {
        detail::call(fpi_prints_set, get(), print, detail::number(key), value);
        return *this;
    }
    /** fpi_prints_set_many() */
    Prints &set_attributes(Attribute key, Span<uint64_t> values, size_t first = 0) {
        detail::call(fpi_prints_set_many, get(), first, values.size(), detail::number(key),
                     values.data());
        return *this;
    }
    /** fpi_prints_number() */
    Prints &number(uint64_t &next_id, uint64_t &last_subject) {
        detail::call(fpi_prints_number, get(), &next_id, &last_subject);
        return *this;
    }

  private:
    template <class Function, class Item> Prints &change(Function function, Span<Item> items) {
        detail::call(function, get(), items.data(), items.size());
        return *this;
    }
};

/** A list of prints that is borrowed, and can only be read. */
class PrintsView : public ReadablePrints<PrintsView> {
  public:
    /** Borrows @p raw. */
    explicit PrintsView(const fpi_prints *raw) noexcept : raw_(raw) {}
    /** Borrows @p prints. */
    PrintsView(const Prints &prints) : raw_(prints.get()) {}

    /** The C handle. */
    const fpi_prints *get() const noexcept { return raw_; }

  private:
    const fpi_prints *raw_;
};

Prints &Prints::append_copy(PrintsView source, size_t print) {
    detail::call(fpi_prints_append_copy, get(), source.get(), print);
    return *this;
}

/** An argument that is an id for each of a list of prints, or `{}` to let the prints decide. */
class Ids {
  public:
    /** None. */
    Ids() noexcept = default;
    /** Borrows @p ids. */
    Ids(const std::initializer_list<uint64_t> &ids) noexcept : ids_(Span<uint64_t>(ids)) {}
    /** Borrows the contiguous @p ids. */
    template <class Items, class = std::enable_if_t<std::is_convertible_v<Items, Span<uint64_t>>>>
    Ids(const Items &ids) noexcept : ids_(Span<uint64_t>(ids)) {}

    /** The ids or null. Throws unless there is one for each of @p prints. */
    const uint64_t *of(PrintsView prints) const {
        if (ids_ && ids_->size() != prints.size())
            throw Error(Status::argument, "there are " + std::to_string(ids_->size()) +
                                              " ids for " + std::to_string(prints.size()) +
                                              " prints");
        return ids_ ? ids_->data() : nullptr;
    }

  private:
    std::optional<Span<uint64_t>> ids_;
};

} // namespace fpindex

#endif
