// Uses the C API as a host would, rightly and wrongly.
//   calls            every check
//   calls COUNT      under valgrind: that many compilations, after which the heap must not have grown
#include <ucontext.h>
#include <valgrind/memcheck.h>

#include <cfenv>
#include <filesystem>
#include <fstream>
#include <thread>

#include "host.h"

namespace {

const char* const vertex = "#version 330\n"
                           "in vec4 position; out float level; out float spare;\n"
                           "void main() { level = position.z; spare = position.w; gl_Position = position; }";
const char* const fragment = "#version 330\n"
                             "uniform vec4 tint; in float level; out vec4 colour;\n"
                             "void main() { colour = tint; for (int i = 0; i < 3; ++i) colour += sin(colour * level); }";
const char* const includer = "#version 330\n"
                             "#include \"gain.h\"\n"
                             "out float o;\n"
                             "void main() { o = GAIN * 2.0; }";
const char* const bad = "#version 330\n"
                        "out vec4 colour;\n"
                        "void main() { colour = vec4(missing); }";
const char* const notUtf8 = "caf\xE9";

constexpr auto ok = LUNARGOO_STATUS_OK, badArgument = LUNARGOO_STATUS_BAD_ARGUMENT;

bool fails(const Result& result, lunargoo_status status, const char* message)
{
    size_t size = 1;
    const lunargoo_diagnostic* first = lunargoo_result_diagnostic(result.get(), 0);
    return lunargoo_result_status(result.get()) == status && has(lunargoo_result_log(result.get()), message)
        && first != nullptr && has(lunargoo_result_log(result.get()), first->rendered)
        && lunargoo_result_output(result.get(), nullptr, nullptr, &size) == nullptr && size == 0;
}

// `user` is the text of gain.h.
void include(void* user, const char* name, const char* from, bool isSystem, lunargoo_answer* answer)
{
    const std::string wanted = name;
    const std::string text = wanted == "gain.h" ? static_cast<const char*>(user) : "#define GAIN 1.25\n";
    if (wanted == "gain.h" || (wanted == "inner.h" && isSystem && from == std::string("pack:gain.h")))
        CHECK(lunargoo_answer_with(answer, ("pack:" + wanted).c_str(), text.data(), text.size()) == ok);
    else if (wanted == "locked.h")
        CHECK(lunargoo_answer_fail(answer, "it is locked") == ok);
    else if (wanted == "null.h")
        CHECK(lunargoo_answer_with(answer, name, nullptr, 5) == badArgument);
    else if (wanted == "latin.h")
        CHECK(lunargoo_answer_with(answer, notUtf8, "", 0) == badArgument);
}

Result withGain(const char* text, const char* line = "")
{
    const Options options = optionsOf(line);
    CHECK(lunargoo_options_set_includer(options.get(), include, const_cast<char*>(text)) == ok);
    return compile(options, {sourceOf("a.frag", includer)});
}

void includes()
{
    constexpr auto badSource = LUNARGOO_STATUS_BAD_SOURCE;
    CHECK(has(output(withGain("#include <inner.h>")), "o = 2.5;"));
    CHECK(fails(withGain("#include \"locked.h\""), badSource, "it is locked"));
    CHECK(fails(withGain("#include \"null.h\""), badSource, "data is null"));
    CHECK(fails(withGain("#include \"latin.h\""), badSource, "not UTF-8"));
    CHECK(fails(withGain("\nnonsense;"), badSource, "pack:gain.h:2"));

    std::filesystem::create_directory("my includes");
    std::ofstream("my includes/gain.h") << "#define GAIN 3.25";
    std::ofstream("my includes/disk.h") << "#define GAIN 4.25";
    const Options options = optionsOf("");
    CHECK(fails(compile(options, {sourceOf("my includes/a.frag", includer)}), badSource, "no -I"));
    CHECK(lunargoo_options_set(options.get(), "-I", "my includes") == ok);
    CHECK(has(output(compile(options, {sourceOf("a.frag", includer)})), "o = 6.5;"));
    CHECK(has(output(withGain("#include <disk.h>", "-I 'my includes'")), "o = 8.5;"));
}

void optionsAddUp()
{
    const char* const text = "#version 330\nout float o;\nvoid main() { o = A + B + C; }";
    const Options base = optionsOf("-D A=1.0 --target 100"), more(lunargoo_options_clone(base.get()));
    CHECK(lunargoo_options_set(more.get(), "-D", "B=(2.0 + 4.0)") == ok);
    CHECK(lunargoo_options_set(more.get(), "--target", "300es") == ok);
    CHECK(lunargoo_options_set(more.get(), "-f", nullptr) == ok);
    CHECK(lunargoo_options_add_prelude(more.get(), "host", "#define C 0.5 and no more", 13) == ok);
    const std::string written = output(compile(more, {sourceOf("a.frag", text)}));
    CHECK(has(written, "#version 300 es") && has(written, "o = 7.5;") && lunargoo_options_error(more.get()) == nullptr);
    CHECK(fails(compile(base, {sourceOf("a.frag", text)}), LUNARGOO_STATUS_BAD_SOURCE, "`B`"));
}

void programsAndModules()
{
    const Options options = optionsOf("--link --target vulkan --emit spirv");
    CHECK(lunargoo_options_add_form(options.get(), "reflect") == ok);
    const Result program = compile(options, {sourceOf("a.frag", fragment), {"no suffix", vertex, strlen(vertex), "vert"}});
    CHECK(lunargoo_result_stage(program.get(), 0) == std::string("vert"));
    CHECK(lunargoo_result_stage(program.get(), 1) == std::string("frag"));
    CHECK(lunargoo_result_stage(program.get(), 2) == nullptr);
    CHECK(has(output(program, "frag", "reflect"), "\"tint\"") && has(output(program, "vert", "reflect"), "\"position\""));
    CHECK(output(program) == output(program, "vert", "spirv"));
    for (const auto& [stage, form] : {std::pair("geom", "spirv"), {"frag", "glsl"}, {"x", "spirv"}, {"frag", notUtf8}})
        CHECK(lunargoo_result_output(program.get(), stage, form, nullptr) == nullptr);

    const std::string module = output(program, "frag");
    const Result read = compile(optionsOf(""), {{"module", module.data(), module.size(), nullptr}});
    CHECK(has(output(read, "frag"), "sin("));
    CHECK(fails(compile(optionsOf(""), {{"cut", module.data(), 22, nullptr}}), LUNARGOO_STATUS_BAD_SOURCE, "cut"));
}

void diagnostics()
{
    const Result result = compile(optionsOf(""), {sourceOf("bad.frag", bad)});
    CHECK(fails(result, LUNARGOO_STATUS_BAD_SOURCE, "bad.frag:3:29"));
    const lunargoo_diagnostic& error = *lunargoo_result_diagnostic(result.get(), 0);
    CHECK(error.severity == LUNARGOO_SEVERITY_ERROR && error.file == std::string("bad.frag"));
    CHECK(error.line == 3 && error.column == 29 && error.end_column == 36 && has(error.message, "`missing`"));
    CHECK(lunargoo_result_diagnostic(result.get(), 1) == nullptr);

    const lunargoo_source compute = sourceOf("a.comp", "#version 430\nlayout(local_size_x = 1) in;\nvoid main() {}");
    CHECK(fails(compile(optionsOf("--target 100"), {compute}), LUNARGOO_STATUS_UNTRANSLATABLE, "a.comp"));

    const lunargoo_source doubtful = sourceOf("a.frag", "#version 330\n#extension GL_no_such : warn\nvoid main() {}");
    const Result warned = compile(optionsOf(""), {doubtful});
    CHECK(lunargoo_result_status(warned.get()) == ok && has(lunargoo_result_log(warned.get()), "GL_no_such"));
    CHECK(lunargoo_result_diagnostic(warned.get(), 0)->severity == LUNARGOO_SEVERITY_WARNING);
    CHECK(lunargoo_result_diagnostic(compile(optionsOf("-w"), {doubtful}).get(), 0) == nullptr);
}

template <class Change> bool isRefused(const char* reason, Change change)
{
    const Options options = optionsOf("");
    return change(options.get()) == badArgument && change(nullptr) == badArgument
        && has(lunargoo_options_error(options.get()), reason)
        && fails(compile(options, {sourceOf("a.frag", fragment)}), badArgument, reason);
}

void badArguments()
{
    const std::pair<const char*, const char*> lines[] = {
        {nullptr, "null"},  {notUtf8, "UTF-8"},       {"--target 7", "no target `7`"}, {"--frob", "--frob"},
        {"-D 'A", "quot"},  {"--in-place", "no files"}, {"--prelude absent", "absent"},  {"--help", "--help"},
    };
    for (const auto& line : lines)
        CHECK(isRefused(line.second, [&](auto o) { return lunargoo_options_parse(o, line.first); }));
    CHECK(isRefused("null", [](auto o) { return lunargoo_options_set(o, nullptr, "1"); }));
    CHECK(isRefused("UTF-8", [](auto o) { return lunargoo_options_set(o, "-D", notUtf8); }));
    CHECK(isRefused("--target", [](auto o) { return lunargoo_options_set(o, "--target", nullptr); }));
    CHECK(isRefused("--link", [](auto o) { return lunargoo_options_set(o, "--link", "no"); }));
    CHECK(isRefused("no form `x`", [](auto o) { return lunargoo_options_add_form(o, "x"); }));
    CHECK(isRefused("null", [](auto o) { return lunargoo_options_add_form(o, nullptr); }));
    CHECK(isRefused("null", [](auto o) { return lunargoo_options_add_prelude(o, "p", nullptr, 1); }));

    const Options options = optionsOf("");
    const std::pair<lunargoo_source, const char*> sources[] = {
        {{nullptr, "", 0, "frag"}, "name is null"}, {{notUtf8, "", 0, "frag"}, "name is not UTF-8"},
        {{"a", nullptr, 1, "frag"}, "data is null"}, {{"a", "", size_t(-1), "frag"}, "cannot have a size"},
        {{"a", "", 0, notUtf8}, "stage is not UTF-8"}, {{"a", "", 0, "pixel"}, "the stages are"},
        {{"a", "", 0, nullptr}, "gives no stage"},
    };
    for (const auto& [source, reason] : sources)
        CHECK(fails(compile(options, {source}), badArgument, reason));
    CHECK(fails(compile(options, {}), badArgument, "no source"));
    CHECK(fails(compile(nullptr, {sourceOf("a.frag", fragment)}), badArgument, "`options` is null"));
    CHECK(fails(Result(lunargoo_compile(options.get(), nullptr, 1)), badArgument, "`sources` is null"));
    CHECK(fails(compile(options, {{"a.frag", "\xFF\0\xFE;", 4, nullptr}}), LUNARGOO_STATUS_BAD_SOURCE, "a.frag"));

    lunargoo_options_free(nullptr);
    lunargoo_result_free(nullptr);
    CHECK(!lunargoo_options_clone(nullptr) && !lunargoo_options_error(nullptr));
    CHECK(lunargoo_options_set_includer(nullptr, include, nullptr) == badArgument);
    CHECK(lunargoo_answer_with(nullptr, "", "", 0) == badArgument && lunargoo_answer_fail(nullptr, "") == badArgument);
    CHECK(lunargoo_result_status(nullptr) == badArgument && has(lunargoo_result_log(nullptr), "null"));
    CHECK(!lunargoo_result_stage(nullptr, 0) && !lunargoo_result_diagnostic(nullptr, 0));
    CHECK(!lunargoo_result_output(nullptr, nullptr, nullptr, nullptr));
}

void floatModesOfTheHostChangeNothing()
{
    const lunargoo_source source =
        sourceOf("a.frag", "#version 330\nout vec3 o;\nvoid main() { float a = 3.0; o = vec3(1.0 / a, a / 0.0, 2.0 / 3.0); }");
    const Options options = optionsOf("");
    const std::string expected = output(compile(options, {source}));
    std::fesetround(FE_DOWNWARD);
    feenableexcept(FE_DIVBYZERO | FE_INVALID);
    CHECK(output(compile(options, {source})) == expected);
    CHECK(std::fegetround() == FE_DOWNWARD);
    std::fesetenv(FE_DFL_ENV);
}

// The thread starts after the stack is mapped, and so lies below it. To that thread the stack looks endless.
void aFibreWithASmallStackWillDo()
{
    std::vector<char> memory(1 << 29);
    std::thread([&] {
        ucontext_t thread, fibre;
        getcontext(&fibre);
        fibre.uc_stack = {memory.data() + memory.size() - (32 << 10), 0, 32 << 10};
        fibre.uc_link = &thread;
        makecontext(&fibre, [] { output(compile(optionsOf(""), {sourceOf("a.frag", fragment)})); }, 0);
        swapcontext(&thread, &fibre);
        const std::vector<char> untouched(1 << 20);
        CHECK(std::equal(untouched.begin(), untouched.end(), memory.end() - (32 << 10) - untouched.size()));
    }).join();
}

// Calls of several kinds, one after another.
struct Work {
    static constexpr int kinds = 5;
    const Options glsl = optionsOf("--target 300es"), spirv = optionsOf("--link --target vulkan --emit spirv");

    std::string operator()(int call) const
    {
        const std::vector program = {sourceOf("a.vert", vertex), sourceOf("a.frag", fragment)};
        switch (call % kinds) {
        case 0: return output(compile(glsl, {program[1]}));
        case 1: return output(compile(spirv, program), "frag");
        case 2: return output(withGain("#include <inner.h>", "--emit reflect"));
        case 3: return lunargoo_result_log(compile(glsl, {sourceOf("bad.frag", bad)}).get());
        default: return output(withGain(("#define GAIN 1.5\nfloat name" + std::to_string(1000000 + call) + ";").c_str()));
        }
    }
};

// It comes first, so that they also race to start the library.
void eightThreadsGiveTheSameBytes()
{
    const Work work;
    constexpr int calls = Work::kinds * 4;
    std::vector<std::vector<std::string>> results(8, std::vector<std::string>(calls));
    std::vector<std::thread> threads;
    for (int thread = 0; thread < 8; ++thread) {
        threads.emplace_back([&, thread] {
            for (int call = thread; call < thread + calls; ++call)
                results[thread][call % calls] = work(call % calls);
        });
    }
    for (std::thread& thread : threads)
        thread.join();
    for (int call = 0; call < calls; ++call) {
        const std::string alone = work(call);
        for (const auto& result : results)
            CHECK(!alone.empty() && result[call] == alone);
    }
}

unsigned long bytesInUse()
{
    unsigned long lost = 0, doubtful = 0, reachable = 0, suppressed = 0;
    VALGRIND_DO_QUICK_LEAK_CHECK;
    VALGRIND_COUNT_LEAKS(lost, doubtful, reachable, suppressed);
    return lost + doubtful + reachable + suppressed;
}

void theHeapDoesNotGrow(int calls)
{
    CHECK(calls % Work::kinds == 0 && calls > Work::kinds * 2);
    const Work work;
    unsigned long before = 0;
    for (int call = 0; call < calls; ++call) {
        // By then the tables of built-in functions are made.
        before = call == Work::kinds * 2 ? bytesInUse() : before;
        work(call);
    }
    const unsigned long after = bytesInUse();
    std::printf("%lu bytes in use after %d calls, and %lu after %d\n", before, Work::kinds * 2, after, calls);
    CHECK(before > 0 && after <= before);
}

} // namespace

int main(int count, char** arguments)
{
    if (count == 2) {
        theHeapDoesNotGrow(std::atoi(arguments[1]));
        return 0;
    }
    eightThreadsGiveTheSameBytes();
    includes();
    optionsAddUp();
    programsAndModules();
    diagnostics();
    badArguments();
    floatModesOfTheHostChangeNothing();
    aFibreWithASmallStackWillDo();
}
