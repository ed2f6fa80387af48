// Times calls through the C++ wrapper: interfaces.py gives the protocol.
#include <fpindex.hpp>

#include <chrono>
#include <iostream>
#include <sstream>

namespace {

using namespace fpindex;
using Words = std::vector<std::string>;

constexpr size_t batch_size = 256;

uint64_t checksum(const Results &results) {
    uint64_t sum = 0;
    for (const Candidate &candidate : results.candidates())
        sum += candidate.id;
    return sum;
}

class Worker {
  public:
    explicit Worker(uint32_t threads) : context(threads) {}

    uint64_t call(const Words &words) {
        const std::string &verb = words.at(0);
        if (verb == "read")
            return stream(Reader::open(context, words.at(1), options), [] {});
        if (verb == "search")
            return search(std::stoi(words.at(1)));
        if (verb == "batch")
            return search_batch();
        if (verb == "subject")
            return checksum(used.value().search_subject(loaded, options));
        if (verb == "compare")
            return compare(context, loaded, 0, loaded, 1, options).pairs().size();
        if (verb == "dedupe")
            return used.value().dedupe({std::stoul(words.at(1))}, options).size();
        if (verb == "load")
            return (loaded = read_prints(context, words.at(1))).size();
        act(verb, words);
        return 0;
    }

  private:
    Context context;
    Options options{context};
    Prints loaded{context}, batch{context};
    Query query{context};
    std::optional<Index> used;

    void act(const std::string &verb, const Words &words) {
        if (verb == "set")
            set(words.at(1), words.at(2));
        else if (verb == "use")
            used.emplace(Index::open(context, words.at(1))).warm();
        else if (verb == "train")
            Centroids::train(context, loaded, options);
        else if (verb == "build")
            build(words.at(1), words.at(2), words.at(3));
        else if (verb == "add" || verb == "remove")
            change(verb, words);
        else if (verb == "compact")
            compact(context, words.at(1));
        else if (verb == "merge")
            merge(words.at(1), Index::open(context, words.at(2)),
                  Index::open(context, words.at(3)));
        else if (verb == "verify")
            Index::open(context, words.at(1)).verify();
        else if (verb == "open")
            Index::open(context, words.at(1));
        else
            throw std::invalid_argument(verb);
    }

    void set(const std::string &name, const std::string &value) {
        if (name == "format")
            options.format(value);
        else if (name == "convention")
            options.convention(value);
        else if (name == "effort")
            options.effort(static_cast<Effort>(std::stoi(value)));
        else if (name == "top")
            options.top(std::stoi(value));
        else if (name == "tags_all")
            options.tags_all(std::stoul(value));
        else
            throw std::invalid_argument(name);
        query.set_options(options);
    }

    template <class Take> uint64_t stream(Reader reader, Take take) {
        uint64_t count = 0;
        for (batch.clear(); reader.read(batch, batch_size) > 0; batch.clear()) {
            take();
            count += batch.size();
        }
        return count;
    }

    void build(const Path &path, const Path &source, const Path &manifest) {
        Writer writer = Writer::create(context, path, options);
        stream(Reader::open_many(context, {source}, manifest), [&] { writer.add(batch); });
        writer.commit();
    }

    void change(const std::string &verb, const Words &words) {
        Writer writer = Writer::open(context, words.at(1));
        if (verb == "add")
            writer.add(loaded);
        else
            writer.remove({std::stoul(words.at(2))});
        writer.commit();
    }

    static void merge(const Path &path, const Index &first, const Index &second) {
        Index::join({first, second}).save(path);
    }

    uint64_t search(int times) {
        uint64_t sum = 0;
        for (; times > 0; times--)
            sum += checksum(used.value().search(query.set_print(loaded, 0)));
        return sum;
    }

    uint64_t search_batch() {
        uint64_t sum = 0;
        for (const Results &results : used.value().search_batch(loaded, options))
            sum += checksum(results);
        return sum;
    }
};

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): one that escapes is a failure, and is shown
int main(int argc, char **argv) {
    if (argc != 2)
        return 1;
    Worker worker(std::stoul(argv[1]));
    std::cout << "ready\n";
    for (std::string line; std::getline(std::cin, line);) { // reading flushes the output
        Words words;
        std::istringstream fields(line);
        for (std::string word; std::getline(fields, word, '\t');)
            words.push_back(word);
        const auto start = std::chrono::steady_clock::now();
        const uint64_t value = worker.call(words);
        const std::chrono::nanoseconds spent = std::chrono::steady_clock::now() - start;
        std::cout << spent.count() << ' ' << value << '\n';
    }
}
