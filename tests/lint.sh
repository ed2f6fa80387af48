# Sourced by tests/run: the linters. Each counts as one test.
# shellcheck shell=bash disable=SC2154

install_linters() {
    local tool
    for tool in clang-format clang-tidy doxygen shellcheck; do
        need "$tool" "$tool" --version
    done
    # Pinned, since their verdicts change between releases. NumPy is there for its types.
    install_from_pypi "$1" ruff==0.17.8 mypy==2.5.0 numpy==2.4.6
}

# The project's files that pass the tests, which are find's.
sources() {
    find . \( -path './build*' -o -path './.git' \) -prune -o -type f \( "$@" \) -print
}

lint() {
    if quietly "$@"; then passed=$((passed + 1)); fi
}

# Takes each source's flags from the release build; kernels are checked at every SIMD level.
tidy() {
    sources -name '*.c' | xargs -P "$(nproc)" -n 4 clang-tidy -p "$builds/release" --quiet
}

document() {
    { cat doc/Doxyfile && echo "OUTPUT_DIRECTORY = \"$builds/doc\""; } | doxygen -
}

run_lint() {
    local c_files python_tools scripts
    mapfile -t c_files < <(sources -name '*.[ch]')
    mapfile -t python_tools < <(sources -name '*.py' ! -name 'test_*' ! -path './tests/cli/*')
    mapfile -t scripts < <(sources -name '*.sh' -o -name run -o -name demo -o -name fit)
    lint clang-format --dry-run --Werror "${c_files[@]}"
    if configure release; then lint tidy; fi
    lint ruff check --no-cache
    lint ruff format --no-cache --diff
    lint mypy --strict --cache-dir "$builds/mypy" "${python_tools[@]}"
    lint shellcheck --external-sources "${scripts[@]}"
    lint document
}
