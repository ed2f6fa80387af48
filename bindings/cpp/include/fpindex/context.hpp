/**
 * @file context.hpp
 * @brief The context, cancellation and arrays.
 */
#ifndef FPINDEX_CONTEXT_HPP
#define FPINDEX_CONTEXT_HPP

#include "handle.hpp"

#include <fpindex_backend.h>

namespace fpindex {

/** See ::fpi_context. */
class Context : public Handle<fpi_context, fpi_context_release> {
  public:
    /** fpi_context_create(). 0 @p threads means one for each core. */
    explicit Context(uint32_t threads = 1, const fpi_allocator *allocator = nullptr)
        : Handle(make(fpi_context_create, allocator, threads)) {}

    /** fpi_context_simd() */
    std::string simd() const { return fpi_context_simd(get()); }
    /** fpi_context_threads() */
    uint32_t threads() const { return fpi_context_threads(get()); }
    /** fpi_context_load_plugin() */
    void load_plugin(const Path &path) {
        detail::call(fpi_context_load_plugin, get(), detail::c_path(path));
    }
    /** fpi_context_register(). The backend's functions must not throw. */
    void register_backend(const fpi_backend *backend) {
        detail::call(fpi_context_register, get(), backend);
    }
};

/** See ::fpi_cancellation. */
class Cancellation : public Handle<fpi_cancellation, fpi_cancellation_release> {
  public:
    /** fpi_cancellation_create() */
    explicit Cancellation(const Context &context)
        : Handle(make(fpi_cancellation_create, context.get())) {}

    /** fpi_cancellation_request() */
    void request() const { fpi_cancellation_request(get()); }
};

/** See ::fpi_cell_type. */
enum class CellType : uint32_t {
    uint8 = FPI_CELL_UINT8,
    uint32 = FPI_CELL_UINT32,
    uint64 = FPI_CELL_UINT64,
    float32 = FPI_CELL_FLOAT
};

/** See ::fpi_array. */
class Array : public Handle<fpi_array, fpi_array_release> {
  public:
    /** Takes over @p handle. */
    explicit Array(Handle handle) : Handle(std::move(handle)) {
        fpi_array_cells(get(), &type_, &rows_, &columns_);
    }

    /** What the cells are. */
    CellType type() const noexcept { return static_cast<CellType>(type_); }
    /** How many rows there are. */
    size_t rows() const noexcept { return rows_; }
    /** How many cells each row has. */
    size_t columns() const noexcept { return columns_; }

    /** fpi_array_cells(). Throws unless the cells are of the type `Cell`. */
    template <class Cell> std::vector<Cell> cells() const {
        if (type() != type_of(Cell{}))
            throw Error(Status::argument, "the array's cells are of another type");
        uint32_t type;
        size_t rows, columns;
        const auto *first =
            static_cast<const Cell *>(fpi_array_cells(get(), &type, &rows, &columns));
        return std::vector<Cell>(first, first + rows * columns);
    }

  private:
    static CellType type_of(uint8_t) { return CellType::uint8; }
    static CellType type_of(uint32_t) { return CellType::uint32; }
    static CellType type_of(uint64_t) { return CellType::uint64; }
    static CellType type_of(float) { return CellType::float32; }
    template <class Other> static void type_of(Other) = delete;

    uint32_t type_ = 0;
    size_t rows_ = 0, columns_ = 0;
};

} // namespace fpindex

#endif
