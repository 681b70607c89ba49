// What the checks share.
#pragma once

#include <lunargoo.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#define CHECK(claim) ((claim) ? void() : (std::fprintf(stderr, "%s:%d: false: %s\n", __FILE__, __LINE__, #claim), std::exit(1)))

struct Free {
    void operator()(lunargoo_options* options) const { lunargoo_options_free(options); }
    void operator()(lunargoo_result* result) const { lunargoo_result_free(result); }
};
using Options = std::unique_ptr<lunargoo_options, Free>;
using Result = std::unique_ptr<lunargoo_result, Free>;

inline Options optionsOf(const char* line)
{
    Options options(lunargoo_options_new());
    CHECK(lunargoo_options_parse(options.get(), line) == LUNARGOO_STATUS_OK);
    return options;
}

inline lunargoo_source sourceOf(const char* name, const char* text)
{
    return {name, text, std::strlen(text), nullptr};
}

inline Result compile(const Options& options, const std::vector<lunargoo_source>& sources)
{
    return Result(lunargoo_compile(options.get(), sources.data(), sources.size()));
}

// It must be there.
inline std::string output(const Result& result, const char* stage = nullptr, const char* form = nullptr)
{
    size_t size = 0;
    const char* bytes = lunargoo_result_output(result.get(), stage, form, &size);
    if (bytes == nullptr)
        std::fputs(lunargoo_result_log(result.get()), stderr);
    CHECK(bytes != nullptr && bytes[size] == 0 && reinterpret_cast<uintptr_t>(bytes) % 4 == 0);
    return {bytes, size};
}

inline bool has(const std::string& text, const std::string& part)
{
    return text.find(part) != std::string::npos;
}
