// What the C++ interface adds to the C one. It runs under the sanitizers, among simulated prints.
#include <fpindex.hpp>

#include <cerrno>
#include <fstream>
#include <iostream>
#include <thread>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define EXPECT_ERROR(wanted, ...) EXPECT(status_of([&] { __VA_ARGS__; }) == Status::wanted)

namespace {

using namespace fpindex;
using Numbers = std::vector<uint64_t>;

int checks = 0;

void expect(bool holds, const char *condition, int line) {
    if (!holds)
        throw std::logic_error("line " + std::to_string(line) + ": " + condition);
    checks++;
}

template <class Body> Status status_of(Body body) {
    try {
        body();
        return Status::ok;
    } catch (const Error &error) {
        return error.status();
    }
}

/* No std::exception, so it arrives only if the very object is carried. */
struct Thrown {
    int value;
};

template <class Body> int thrown_by(Body body) {
    try {
        body();
        return 0;
    } catch (const Thrown &thrown) {
        return thrown.value;
    }
}

template <class... Handles>
constexpr bool move_only = ((std::is_nothrow_move_constructible_v<Handles> &&
                             std::is_nothrow_move_assignable_v<Handles> &&
                             !std::is_copy_constructible_v<Handles>)&&...);
static_assert(move_only<Context, Cancellation, Options, Prints, Reader, Exporter, Array, Centroids,
                        Writer, Index, Query, Results, Match, Calibration>);

struct Scene {
    Context context{2};
    Prints gallery = read_prints(context, "gallery.iso");
    Prints probes = read_prints(context, "plain.iso"); // the mate of probe n is 7 n
    Index index = Index::build(context, gallery);
};

void handles_move_and_outlive_their_makers() {
    auto scene = std::make_unique<Scene>();
    EXPECT(scene->context.threads() == 2 && !scene->context.simd().empty() && !version().empty());
    const Index index = std::move(scene->index);
    EXPECT_ERROR(argument, scene->index.count());
    Query query(scene->context);
    query.set_print(scene->probes, 1);
    scene.reset();
    const Match match = index.search(query).explain(0);
    EXPECT(match.prints().attribute(1, Attribute::id) == 7 && match.pairs().size() > 10);
}

void errors_tell_the_cause(Scene &scene) {
    try {
        Index::open(scene.context, "absent.fpi");
        EXPECT(false);
    } catch (const Error &error) {
        EXPECT(error.status() == Status::io && error.system_code() == ENOENT);
        EXPECT(std::string(error.what()).find("absent.fpi") != std::string::npos);
    }
    EXPECT(!to_string(Status::io).empty() && !to_string(Decision::hit).empty());
    EXPECT_ERROR(argument, read_prints(scene.context, std::string("plain.iso\0.txt", 14)));
    EXPECT_ERROR(argument, Index::build(scene.context, scene.probes, {1, 2}));
    EXPECT_ERROR(argument, Index::build(scene.context, scene.probes, Numbers{}));
    EXPECT_ERROR(argument, scene.probes.minutiae(4));
    EXPECT_ERROR(argument, scene.index.search_batch(scene.probes)[0][20]);
    EXPECT_ERROR(argument, Options(scene.context).fingers({11}));
    EXPECT_ERROR(argument, scene.context.register_backend(nullptr));
    EXPECT(status_of([&] { scene.context.load_plugin("./absent.so"); }) != Status::ok);
}

void exceptions_pass_through_callbacks(const Scene &scene) {
    const auto search = [&](const Options &options) {
        return thrown_by([&] { scene.index.search_batch(scene.probes, options); });
    };
    const Context &context = scene.context;
    EXPECT(search(Options(context).progress([](auto, double) { throw Thrown{1}; })) == 1);
    EXPECT(search(Options(context).predicate([](auto...) -> bool { throw Thrown{2}; })) == 2);
    Options options(context);
    options.rescorer([](auto...) -> std::vector<double> { throw Thrown{3}; });
    EXPECT(search(options) == 3);
    EXPECT(search(options.rescorer(nullptr)) == 0);
    options.rescorer([](auto...) { return std::vector<double>(1000); });
    EXPECT_ERROR(argument, search(options));

    // A call that fails inside a callback, and is dealt with there, does not disturb the outer one.
    options.rescorer(nullptr).progress([&](auto, double) {
        EXPECT(search(Options(context).progress([](auto, double) { throw Thrown{4}; })) == 4);
    });
    EXPECT(search(options) == 0);
}

void threads_that_share_options_get_their_own_exceptions(const Scene &scene) {
    static thread_local int own = 0;
    Options options(scene.context);
    options.predicate([](auto...) -> bool { throw Thrown{own}; });
    int right[4] = {};
    std::vector<std::thread> threads(4);
    for (int i = 0; i < 4; i++)
        threads[i] = std::thread([&, i] {
            own = i + 1;
            for (int round = 0; round < 50; round++)
                right[i] += thrown_by([&] { scene.index.count(options); }) == own;
        });
    for (int i = 0; i < 4; i++)
        threads[i].join();
    EXPECT(right[0] + right[1] + right[2] + right[3] == 200);
}

void handles_keep_their_callbacks(const Scene &scene) {
    const auto only = [](uint64_t wanted) {
        return [kept = Numbers{wanted}](uint64_t id, auto...) { return id == kept[0]; };
    };
    auto options = std::make_unique<Options>(scene.context);
    int reports = 0;
    options->predicate(only(7)).progress([&](auto, double) { reports++; });
    Query query(scene.context, *options);
    Writer writer = Writer::create(scene.context, "kept.fpi", *options);
    options->predicate(only(8));
    options.reset();
    EXPECT(scene.index.search(query.set_print(scene.probes, 1))[0].id == 7);
    query.set_options(Options(scene.context).predicate(only(7)).top(3));
    EXPECT(scene.index.search(query).statistic(Statistic::eligible) == 1);
    reports = 0;
    writer.add(scene.gallery);
    writer.commit();
    EXPECT(reports > 0);

    Writer stopped = Writer::create(scene.context, "stopped.fpi");
    stopped.set_control(Options(scene.context).progress([](auto, double) { throw Thrown{5}; }));
    EXPECT(thrown_by([&] { stopped.add(scene.gallery), stopped.commit(); }) == 5);
    EXPECT(!std::filesystem::exists("stopped.fpi"));
}

void prints_hold_what_they_are_given(const Scene &scene) {
    Prints prints(scene.context);
    prints.append({{10, 20, 30, 40, FPI_MINUTIA_ENDING, 0}, {50, 60, 70, 0, 0, 0}})
        .set_ridge_counts({{0, 1, 5}})
        .set_cores({{1, 2, 3, 1}})
        .set_deltas({{4, 5, {6, 7, 8}, 1}})
        .set_region({{0, 0}, {90, 0}, {0, 80}})
        .set_label(0, "two")
        .append_copy(scene.probes, 1)
        .set_attributes(Attribute::tags, {3, 4});
    EXPECT(prints.minutiae(0)[1].y == 60 && prints.ridge_counts(0)[0].count == 5);
    EXPECT(prints.cores(0)[0].angle == 3 && prints.deltas(0)[0].angles[2] == 8);
    EXPECT(prints.region(0)[2].y == 80 && prints.label(0) == "two");
    EXPECT(prints.defect(0) && !prints.defect(1) && !prints.fault(0));
    EXPECT(prints.attributes(Attribute::tags) == Numbers({3, 4}));
    prints.clear();
    Options options(scene.context);
    options.convention("iso").resolution(1000);
    EXPECT_ERROR(argument, prints.append_rows({2, 4, 6}, 3, {2}, options));
    EXPECT_ERROR(argument, prints.append_rows({2, 4, 6, 8}, 3, {1}, options));
    EXPECT(prints.append_rows({2, 4, 6}, 3, {1}, options).minutiae(0)[0].y == 2);
}

void templates_go_out_and_come_back(const Scene &scene) {
    Exporter memory = Exporter::in_memory(scene.context, Options(scene.context).format("tsv"));
    memory.add(scene.probes);
    memory.commit();
    const std::vector<uint8_t> bytes = memory.take();
    Prints prints(scene.context);
    Reader reader = Reader::open_buffer(scene.context, bytes.data(), bytes.size());
    EXPECT(reader.read(prints, 3) == 3 && reader.read(prints) == 1 && reader.read(prints) == 0);
    EXPECT(reader.size() == bytes.size() && reader.offset() > 0 && reader.notes().empty());
    Exporter file = Exporter::create(scene.context, "out.iso");
    file.add(prints);
    file.commit();
    EXPECT(Reader::open_many(scene.context, {"out.iso", "hand.iso"}).read(prints) == 7);
    EXPECT(read_prints(scene.context, "truncated.iso", Options(scene.context).skip_bad())
               .fault(1)
               .has_value());
}

void a_gallery_lives(const Scene &scene) {
    const Centroids centroids = scene.index.centroids();
    Writer writer = Writer::create(scene.context, "live.fpi", {}, centroids);
    Prints prints = read_prints(scene.context, "plain.iso");
    writer.add(prints.set_attribute(3, Attribute::subject, 9), {1200, 1201, 1202, 1203});
    EXPECT(writer.next_ids(prints)[0] == 1204 && writer.figure(Figure::prints) == 4);
    uint64_t next_id = 1204, last_subject = no_subject;
    prints.number(next_id, last_subject);
    EXPECT(next_id == 1208 && last_subject == 9);
    writer.replace(prints, {1200, 1201, 1202, 1203});
    writer.remove({1200});
    writer.remove_subject(9);
    writer.set_sequence(77);
    writer.commit();
    compact(scene.context, "live.fpi");
    const Index live = Index::open(scene.context, "live.fpi").pin();
    EXPECT(live.ids() == Numbers({1201, 1202}) && live.figure(Figure::sequence) == 77);
    EXPECT(live.count(Options(scene.context).ids({})) == 0);
    EXPECT(live.count(Options(scene.context).ids({}).any_id()) == 2);
    live.read({1202}, prints);
    EXPECT(prints.attribute(4, Attribute::id) == 1202);

    Index::join({scene.index, live}).save("merged.fpi");
    Numbers image(std::filesystem::file_size("merged.fpi") / 8 + 1);
    const auto size = std::ifstream("merged.fpi")
                          .read(reinterpret_cast<char *>(image.data()), long(image.size() * 8))
                          .gcount();
    const Index merged = Index::open_buffer(scene.context, image.data(), size);
    merged.warm();
    merged.verify();
    EXPECT(merged.count() == 242 && merged.dedupe({1201}).at(0).other == 7);
    EXPECT(scene.index.dedupe_new(scene.probes, {1300, 1301, 1302, 1303}).at(1).id == 1301);
}

void models_are_saved_and_loaded(const Scene &scene) {
    Centroids::train(scene.context, scene.probes, Options(scene.context).profile("paper"))
        .save("paper.fpc");
    const Centroids centroids = Centroids::load(scene.context, "paper.fpc");
    EXPECT(centroids.backend() == "triplet-hash" && centroids.profile() == "paper");
    const Array triplets = centroids.features(Feature::triplets, scene.probes, 0);
    EXPECT(triplets.rows() > 0 && triplets.cells<uint32_t>().size() == triplets.rows() * 5);
    EXPECT_ERROR(argument, triplets.cells<float>());

    std::ofstream("mates.tsv") << "query\tid\n1\t7\n";
    EXPECT(load_mates(scene.context, "mates.tsv").at(0).id == 7);
    EXPECT(load_ids(scene.context, "mates.tsv").at(0) == 7);
    EXPECT(label_to_cell("=1") == "'=1");
    scene.index.calibrate().save("own.cal");
    const Calibration calibration = Calibration::load(scene.context, "own.cal");
    EXPECT(calibration.full_pairs() > 0 && calibration.latent_pairs() == 0);
    Options options(scene.context);
    const double usual = scene.index.search_batch(scene.probes, options)[1][1].rate;
    options.calibration(calibration);
    EXPECT(scene.index.search_batch(scene.probes, options)[1][1].rate != usual);
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): one that escapes is a failure, and is shown
int main() {
    handles_move_and_outlive_their_makers();
    Scene scene;
    errors_tell_the_cause(scene);
    exceptions_pass_through_callbacks(scene);
    threads_that_share_options_get_their_own_exceptions(scene);
    handles_keep_their_callbacks(scene);
    prints_hold_what_they_are_given(scene);
    templates_go_out_and_come_back(scene);
    a_gallery_lives(scene);
    models_are_saved_and_loaded(scene);
    std::cout << checks << " checks held\n";
}
