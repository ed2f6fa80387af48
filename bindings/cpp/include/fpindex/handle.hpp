/**
 * @file handle.hpp
 * @brief Ownership of the C handles, and arguments in the forms that C takes.
 */
#ifndef FPINDEX_HANDLE_HPP
#define FPINDEX_HANDLE_HPP

#include "error.hpp"

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

namespace fpindex {

/** A file's name. */
using Path = std::filesystem::path;

/** Owns a C handle. */
template <class Raw, void (*Release)(Raw *)> class Handle {
  public:
    /** Adopts @p raw. */
    explicit Handle(Raw *raw) noexcept : raw_(raw) {}

    /** The C handle, which stays this object's. Throws if it has been moved away. */
    Raw *get() const {
        if (!raw_)
            throw Error(Status::argument, "the handle has been moved from");
        return raw_.get();
    }

    /** Calls a C function whose last parameters are the new handle and the error. */
    template <class Function, class... Arguments>
    static Handle make(Function function, Arguments... arguments) {
        Raw *raw = nullptr;
        fpi_error error;
        const fpi_status status = function(arguments..., &raw, &error);
        Handle made(raw);
        detail::check(status, error);
        return made;
    }

  private:
    struct Releaser {
        void operator()(Raw *raw) const noexcept { Release(raw); }
    };
    std::unique_ptr<Raw, Releaser> raw_;
};

/** An argument that is a row of items: a vector, an array, a span or a list in braces. */
template <class Item> class Span {
  public:
    /** No items. */
    Span() noexcept = default;
    /** Borrows @p size items at @p data. */
    template <class Pointer, class = std::enable_if_t<std::is_convertible_v<Pointer, const Item *>>>
    Span(Pointer data, size_t size) noexcept : data_(data), size_(size) {}
    /** Borrows @p items, which last until the end of the statement. */
    Span(const std::initializer_list<Item> &items) noexcept
        : data_(std::data(items)), size_(items.size()) {}
    /** Borrows the contiguous @p items. */
    template <class Items, class = std::enable_if_t<std::is_convertible_v<
                               decltype(std::data(std::declval<const Items &>())), const Item *>>>
    Span(const Items &items) noexcept : data_(std::data(items)), size_(std::size(items)) {}

    /** Never null, since C tells an empty list from none. */
    const Item *data() const noexcept {
        static const Item unread{};
        return size_ ? data_ : &unread;
    }
    /** How many items there are. */
    size_t size() const noexcept { return size_; }

  private:
    const Item *data_ = nullptr;
    size_t size_ = 0;
};

/** An argument that is a handle, or `{}` for none. */
template <class Wrapper> class Maybe {
  public:
    /** None. */
    Maybe() noexcept = default;
    /** Borrows @p wrapper. */
    Maybe(const Wrapper &wrapper) noexcept : wrapper_(&wrapper) {}

    /** The C handle, or null. */
    auto get() const { return wrapper_ ? wrapper_->get() : nullptr; }
    /** The wrapper, or null. */
    const Wrapper *wrapper() const noexcept { return wrapper_; }

  private:
    const Wrapper *wrapper_ = nullptr;
};

namespace detail {

/* C would silently stop at a zero byte, and so name another file. */
inline const char *c_text(const std::string &text) {
    if (text.find('\0') != std::string::npos)
        throw Error(Status::argument, "a name or text holds a zero byte");
    return text.c_str();
}

inline const char *c_path(const Path &path) {
    return c_text(path.native());
}

inline std::optional<std::string> optional_text(const char *text) {
    return text ? std::optional<std::string>(text) : std::nullopt;
}

/* Calls a C function that lends an array, and whose last parameter is the length. */
template <class Function, class... Arguments>
auto copied(Function function, Arguments... arguments) {
    size_t count = 0;
    const auto *items = function(arguments..., &count);
    return std::vector<std::decay_t<decltype(*items)>>(items, items + count);
}

template <class Enum> constexpr auto number(Enum value) noexcept {
    return static_cast<std::underlying_type_t<Enum>>(value);
}

} // namespace detail
} // namespace fpindex

#endif
