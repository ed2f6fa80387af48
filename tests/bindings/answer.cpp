// Answers the cases of cases.txt through the C++ interface.
#include <fpindex.hpp>

#include <cmath>
#include <cstring>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <sstream>

namespace {

using namespace fpindex;
using Words = std::vector<std::string>;

Words split(const std::string &text, char separator) {
    Words words;
    std::istringstream stream(text);
    for (std::string word; std::getline(stream, word, separator);)
        words.push_back(word);
    return words;
}

std::string real(double value) {
    uint64_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    std::ostringstream text;
    text << ' ' << std::hex << std::setw(16) << std::setfill('0') << bits;
    return std::isnan(value) ? " nan" : text.str();
}

void print(const Results &results) {
    std::cout << "results " << int(results.status()) << ' ' << int(results.decision()) << '\n';
    for (const Candidate &one : results.candidates())
        std::cout << one.id << real(one.score) << real(one.rate) << ' ' << one.flags.bits << ' '
                  << one.subject << ' ' << one.finger << ' ' << one.tags << ' ' << one.label
                  << '\n';
}

void print(const Match &match) {
    std::cout << "match" << real(match.score()) << real(match.rate()) << ' ' << match.flags().bits
              << ' ' << int(match.decision()) << real(match.rotation()) << real(match.shift_x())
              << real(match.shift_y()) << '\n';
    for (const MinutiaPair &pair : match.pairs())
        std::cout << pair.probe << ' ' << pair.candidate << '\n';
}

std::vector<double> count_minutiae(PrintsView probes, size_t probe, PrintsView candidates) {
    std::vector<double> scores(candidates.size(), -double(probes.minutiae(probe).size()));
    for (size_t i = 0; i < scores.size(); i++)
        scores[i] += double(candidates.minutiae(i).size());
    return scores;
}

void set_number(Options &options, const std::string &name, int64_t value) {
    std::vector<int> fingers;
    for (int finger = 1; finger <= 10; finger++)
        if (value >> finger & 1)
            fingers.push_back(finger);
    if (name == "top")
        options.top(value);
    if (name == "latent")
        options.latent(value);
    if (name == "rotation")
        options.rotation(value);
    if (name == "effort")
        options.effort(Effort(value));
    if (name == "fingers")
        options.fingers(fingers);
    if (name == "tags_all")
        options.tags_all(value);
    if (name == "tags_any")
        options.tags_any(value);
    if (name == "tags_none")
        options.tags_none(value);
    if (name == "subject")
        options.subject(value);
    if (name == "shortlist")
        options.shortlist(value);
    if (name == "rescored")
        options.rescored(value);
}

Options options_of(const Context &context, const Words &words) {
    Options options(context);
    for (const std::string &word : words) {
        const Words parts = split(word, '=');
        if (parts[0] == "threshold") {
            options.threshold(std::stod(parts[1]));
        } else if (parts[0] == "ids") {
            std::vector<uint64_t> ids;
            for (const std::string &id : split(parts[1], ','))
                ids.push_back(std::stoull(id));
            options.ids(ids);
        } else if (parts[0] == "predicate") {
            options.predicate([](uint64_t id, uint64_t, uint64_t) { return id % 2 == 0; });
        } else if (parts[0] == "rescorer") {
            options.rescorer(count_minutiae);
        } else if (parts[0] == "cancelled") {
            const Cancellation cancellation(context);
            cancellation.request();
            options.cancellation(cancellation);
        } else if (parts.size() == 2) {
            set_number(options, parts[0], std::stoll(parts[1]));
        }
    }
    return options;
}

void add(Writer &writer, const Prints &prints, uint64_t first_id) {
    std::vector<uint64_t> ids(prints.size());
    std::iota(ids.begin(), ids.end(), first_id);
    writer.add(prints, ids);
}

void create_gallery(const Context &context) {
    Prints prints = read_prints(context, "gallery.iso");
    for (size_t n = 0; n < prints.size(); n++)
        prints.set_attribute(n, Attribute::subject, 1 + n / 4)
            .set_attribute(n, Attribute::finger, 1 + n % 4)
            .set_attribute(n, Attribute::tags, n % 8);
    Writer writer = Writer::create(context, "gallery.fpi");
    add(writer, prints, 1000);
    writer.commit();
}

void print_size(const Context &context, const Path &path) {
    const uint64_t count = Index::open(context, path).figure(Figure::prints);
    std::cout << "prints " << count << '\n';
}

void change(const Context &context, const Words &words) {
    Writer writer = Writer::open(context, "gallery.fpi");
    if (words[0] == "enrol")
        add(writer, read_prints(context, words[1]), std::stoull(words[2]));
    else
        writer.remove({std::stoull(words[1])});
    writer.commit();
    print_size(context, "gallery.fpi");
}

void answer(const Context &context, const Words &words) {
    const std::string &verb = words[0];
    if (verb == "open")
        return print_size(context, words[1]);
    if (verb == "enrol" || verb == "remove")
        return change(context, words);
    const Options options = options_of(context, words);
    const Index index = Index::open(context, "gallery.fpi");
    const Prints probes = read_prints(context, words[1]);
    if (verb == "batch") {
        for (const Results &results : index.search_batch(probes, options))
            print(results);
    } else if (verb == "subject") {
        print(index.search_subject(probes, options));
    } else if (verb == "compare") {
        print(compare(context, probes, std::stoull(words[2]), read_prints(context, words[3]),
                      std::stoull(words[4]), options));
    } else {
        Query query(context, options);
        const Results results = index.search(query.set_print(probes, std::stoull(words[2])));
        verb == "explain" ? print(results.explain(0)) : print(results);
    }
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): one that escapes is a failure, and is shown
int main() {
    const Context context(2);
    create_gallery(context);
    for (std::string line; std::getline(std::cin, line);) {
        std::cout << "> " << line << '\n';
        try {
            answer(context, split(line, ' '));
        } catch (const Error &error) {
            std::cout << "error " << int(error.status()) << ' ' << error.what() << '\n';
        }
    }
}
