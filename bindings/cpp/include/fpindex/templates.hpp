/**
 * @file templates.hpp
 * @brief Reading and writing templates.
 */
#ifndef FPINDEX_TEMPLATES_HPP
#define FPINDEX_TEMPLATES_HPP

#include "options.hpp"

namespace fpindex {

/** See ::fpi_reader. */
class Reader : public Handle<fpi_reader, fpi_reader_release> {
  public:
    /** fpi_reader_open() */
    static Reader open(const Context &context, const Path &path, Maybe<Options> options = {}) {
        return {make(fpi_reader_open, context.get(), detail::c_path(path), options.get()), options};
    }
    /** fpi_reader_open_many(). An empty @p manifest is none. */
    static Reader open_many(const Context &context, const std::vector<Path> &paths,
                            const Path &manifest = {}, Maybe<Options> options = {}) {
        std::vector<const char *> names;
        names.reserve(paths.size());
        for (const Path &path : paths)
            names.push_back(detail::c_path(path));
        return {make(fpi_reader_open_many, context.get(), names.data(), names.size(),
                     manifest.empty() ? nullptr : detail::c_path(manifest), options.get()),
                options};
    }
    /** fpi_reader_open_buffer(). The bytes are not copied, and must outlive the reader. */
    static Reader open_buffer(const Context &context, const void *bytes, size_t size,
                              const std::string &name = {}, Maybe<Options> options = {}) {
        return {make(fpi_reader_open_buffer, context.get(), bytes, size,
                     name.empty() ? nullptr : detail::c_text(name), options.get()),
                options};
    }

    /** fpi_reader_read(). Returns how many prints it appended, which is 0 at the end. */
    size_t read(Prints &prints, size_t most = SIZE_MAX) {
        const size_t before = prints.size();
        detail::call(fpi_reader_read, get(), prints.get(), most);
        return prints.size() - before;
    }
    /** fpi_reader_offset() */
    uint64_t offset() const { return fpi_reader_offset(get()); }
    /** fpi_reader_size() */
    uint64_t size() const { return fpi_reader_size(get()); }
    /** fpi_reader_note(), for all notes. */
    std::vector<std::string> notes() const {
        std::vector<std::string> all;
        while (const char *note = fpi_reader_note(get(), all.size()))
            all.emplace_back(note);
        return all;
    }

  private:
    Reader(Handle handle, Maybe<Options> options)
        : Handle(std::move(handle)), callbacks_(Options::callbacks(options)) {}

    detail::Callbacks callbacks_;
};

/** Reads all prints of the file, pipe or folder at @p path. */
inline Prints read_prints(const Context &context, const Path &path, Maybe<Options> options = {}) {
    Prints prints(context);
    Reader::open(context, path, options).read(prints);
    return prints;
}

/** See ::fpi_exporter. */
class Exporter : public Handle<fpi_exporter, fpi_exporter_release> {
  public:
    /** fpi_exporter_create(), for a file. */
    static Exporter create(const Context &context, const Path &path, Maybe<Options> options = {}) {
        return {context, detail::c_path(path), options};
    }
    /** fpi_exporter_create(), for bytes that take() hands out. */
    static Exporter in_memory(const Context &context, Maybe<Options> options = {}) {
        return {context, nullptr, options};
    }

    /** fpi_exporter_add() */
    void add(PrintsView prints) { detail::call(fpi_exporter_add, get(), prints.get()); }
    /** fpi_exporter_take() */
    std::vector<uint8_t> take() {
        size_t size = 0;
        const auto *bytes = static_cast<const uint8_t *>(fpi_exporter_take(get(), &size));
        return {bytes, bytes + size};
    }
    /** fpi_exporter_commit() */
    void commit() { detail::call(fpi_exporter_commit, get()); }

  private:
    Exporter(const Context &context, const char *path, Maybe<Options> options)
        : Handle(make(fpi_exporter_create, context.get(), path, options.get())),
          callbacks_(Options::callbacks(options)) {}

    detail::Callbacks callbacks_;
};

/** fpi_label_to_cell() */
inline std::string label_to_cell(const std::string &label) {
    std::string cell(fpi_label_to_cell(detail::c_text(label), nullptr, 0), '\0');
    fpi_label_to_cell(label.c_str(), cell.data(), cell.size() + 1);
    return cell;
}

} // namespace fpindex

#endif
