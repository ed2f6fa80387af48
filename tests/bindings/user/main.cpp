// A user's program: enrols gallery.iso, and prints the best candidate for each of plain.iso.
#include <fpindex.hpp>

#include <iostream>

// NOLINTNEXTLINE(bugprone-exception-escape): one that escapes is a failure, and is shown
int main() {
    const fpindex::Context context;
    auto writer = fpindex::Writer::create(context, "gallery.fpi");
    writer.add(fpindex::read_prints(context, "gallery.iso"));
    writer.commit();
    const auto index = fpindex::Index::open(context, "gallery.fpi");
    for (const auto &results : index.search_batch(fpindex::read_prints(context, "plain.iso")))
        std::cout << results[0].id << '\n';
}
