/**
 * @file fpindex.hpp
 * @brief The C++17 interface: include this file, and link the C library.
 */
#ifndef FPINDEX_HPP
#define FPINDEX_HPP

#include "fpindex/templates.hpp"
#include "fpindex/writer.hpp"

#endif
