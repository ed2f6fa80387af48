/**
 * @file writer.hpp
 * @brief Enrolling and erasing.
 */
#ifndef FPINDEX_WRITER_HPP
#define FPINDEX_WRITER_HPP

#include "index.hpp"

namespace fpindex {

/** See ::fpi_writer. Destroying one discards what it has not committed. */
class Writer : public Handle<fpi_writer, fpi_writer_release> {
  public:
    /** fpi_writer_create() */
    static Writer create(const Context &context, const Path &path, Maybe<Options> options = {},
                         Maybe<Centroids> centroids = {}) {
        return {make(fpi_writer_create, context.get(), detail::c_path(path), centroids.get(),
                     options.get()),
                options};
    }
    /** fpi_writer_open() */
    static Writer open(const Context &context, const Path &path, Maybe<Options> options = {}) {
        return {make(fpi_writer_open, context.get(), detail::c_path(path), options.get()), options};
    }

    /** fpi_writer_set_control() */
    void set_control(Maybe<Options> options) {
        fpi_writer_set_control(get(), options.get());
        callbacks_.progress = Options::callbacks(options).progress;
    }
    /** fpi_writer_get() */
    uint64_t figure(Figure key) const {
        uint64_t value = 0;
        detail::call(fpi_writer_get, get(), detail::number(key), &value);
        return value;
    }
    /** fpi_writer_next_ids() */
    std::vector<uint64_t> next_ids(PrintsView prints) const {
        std::vector<uint64_t> ids(prints.size());
        if (!ids.empty())
            detail::call(fpi_writer_next_ids, get(), prints.get(), ids.data());
        return ids;
    }

    /** fpi_writer_add() */
    void add(PrintsView prints, Ids ids = {}) {
        detail::call(fpi_writer_add, get(), prints.get(), ids.of(prints));
    }
    /** fpi_writer_replace() */
    void replace(PrintsView prints, Ids ids = {}) {
        detail::call(fpi_writer_replace, get(), prints.get(), ids.of(prints));
    }
    /** fpi_writer_remove() */
    void remove(Span<uint64_t> ids) {
        detail::call(fpi_writer_remove, get(), ids.data(), ids.size());
    }
    /** fpi_writer_remove_subject() */
    void remove_subject(uint64_t subject) {
        detail::call(fpi_writer_remove_subject, get(), subject);
    }
    /** fpi_writer_set_sequence() */
    void set_sequence(uint64_t sequence) { fpi_writer_set_sequence(get(), sequence); }
    /** fpi_writer_commit() */
    void commit() { detail::call(fpi_writer_commit, get()); }

  private:
    Writer(Handle handle, Maybe<Options> options)
        : Handle(std::move(handle)), callbacks_(Options::callbacks(options)) {}

    detail::Callbacks callbacks_;
};

/** fpi_compact() */
inline void compact(const Context &context, const Path &path, Maybe<Options> options = {}) {
    detail::call(fpi_compact, context.get(), detail::c_path(path), options.get());
}

} // namespace fpindex

#endif
