// Answers the preprocessor's `#include` by asking src/includes.rs.
#pragma once

#include <cstdlib>
#include <cstring>

#include "context.h"
#include "request.h"

namespace bridge {

class Includer : public glslang::TShader::Includer {
public:
    Includer(const Request& request, Context& context) : request(request), context(context) {}

    IncludeResult* includeLocal(const char* name, const char* from, size_t depth) override
    {
        return include(name, from, depth, false);
    }

    IncludeResult* includeSystem(const char* name, const char* from, size_t depth) override
    {
        return include(name, from, depth, true);
    }

    void releaseInclude(IncludeResult* result) override { delete result; }

private:
    // Each file is named by its index.
    IncludeResult* include(const char* name, const char* from, size_t depth, bool isSystem)
    {
        const Inclusion line{{name, std::strlen(name)}, std::strtoul(from, nullptr, 10), depth, isSystem};
        const Included answer = request.include(request.host, &line);
        if (!answer.isFound)
            context.abandon(context.lastInclude, name, answer.text);
        return new IncludeResult(std::to_string(answer.file), answer.text.start, answer.text.length, nullptr);
    }

    const Request& request;
    Context& context;
};

} // namespace bridge
