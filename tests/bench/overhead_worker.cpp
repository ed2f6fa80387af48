// Does the jobs that overhead.py times: overhead_worker GALLERY QUERIES FOLDER
#include <fpindex.hpp>

#include <iostream>
#include <numeric>

namespace {

using namespace fpindex;

constexpr int calls = 200;

uint64_t enrol(const Context &context, const Path &gallery, const Path &path) {
    const Prints prints = read_prints(context, gallery);
    std::vector<uint64_t> ids(prints.size());
    std::iota(ids.begin(), ids.end(), 0);
    Writer writer = Writer::create(context, path, Options(context).replace_file());
    writer.add(prints, ids);
    writer.commit();
    return ids.size();
}

uint64_t checksum(const Results &results) {
    uint64_t sum = 0;
    for (const Candidate &candidate : results.candidates())
        sum += candidate.id;
    return sum;
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): one that escapes is a failure, and is shown
int main(int argc, char **argv) {
    if (argc != 4)
        return 1;
    const Context context;
    const Path gallery = argv[1], folder = argv[3];
    enrol(context, gallery, folder / "gallery.fpi");
    const Index index = Index::open(context, folder / "gallery.fpi");
    Prints few(context);
    Reader::open(context, gallery).read(few, 10);
    const Index small = Index::build(context, few);
    const Prints probes = read_prints(context, argv[2]);
    Query query(context, Options(context).top(5));
    std::cout << "ready\n";
    for (std::string job; std::cin >> job;) { // reading flushes the output
        uint64_t sum = 0;
        if (job == "enrol")
            sum = enrol(context, gallery, folder / "enrolled.fpi");
        else if (job == "search")
            for (const Results &results : index.search_batch(probes))
                sum += checksum(results);
        else
            for (int i = 0; i < calls; i++)
                sum += checksum(small.search(query.set_print(probes, 0)));
        std::cout << sum << '\n';
    }
}
