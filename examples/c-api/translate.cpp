// Prints a shader for WebGL 2, and its reflection. Its includes come from memory, as from an engine's archive.
#include <lunargoo.h>

#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <memory>
#include <string>

using Files = std::map<std::string, std::string>;

static void include(void* user, const char* name, const char*, bool, lunargoo_answer* answer)
{
    const Files& files = *static_cast<const Files*>(user);
    const auto found = files.find(name);
    if (found == files.end())
        lunargoo_answer_fail(answer, "the engine has no such file");
    else
        lunargoo_answer_with(answer, name, found->second.data(), found->second.size());
}

int main(int count, char** arguments)
{
    std::ifstream file(count == 2 ? arguments[1] : "", std::ios::binary);
    if (!file) {
        std::cerr << "usage: translate SHADER\n";
        return 2;
    }
    const std::string text(std::istreambuf_iterator<char>(file), {});
    Files files = {{"engine/fog.glsl", "vec3 fogged(vec3 c, float z) { return mix(vec3(0.625), c, exp(-z * FOG)); }"}};

    const std::unique_ptr<lunargoo_options, decltype(&lunargoo_options_free)> options(lunargoo_options_new(),
                                                                                      lunargoo_options_free);
    lunargoo_options_parse(options.get(), "--target 300es -D FOG=0.125");
    lunargoo_options_add_form(options.get(), "reflect");
    lunargoo_options_set_includer(options.get(), include, &files);

    const lunargoo_source source = {arguments[1], text.data(), text.size(), nullptr};
    const std::unique_ptr<lunargoo_result, decltype(&lunargoo_result_free)> result(
        lunargoo_compile(options.get(), &source, 1), lunargoo_result_free);
    std::cerr << lunargoo_result_log(result.get());
    if (lunargoo_result_status(result.get()) != LUNARGOO_STATUS_OK)
        return 1;
    std::cout << lunargoo_result_output(result.get(), nullptr, nullptr, nullptr)
              << lunargoo_result_output(result.get(), nullptr, "reflect", nullptr);
}
