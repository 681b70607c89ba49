/* A host in C99, which is built by pkg-config's flags alone. */
#include <lunargoo.h>
#include <stdio.h>

int main(void)
{
    static const char text[] = "#version 330\nout float o;\nvoid main() { o = 3.5 * 2.0; }";
    const lunargoo_source source = {"a.frag", text, sizeof text - 1, NULL};
    lunargoo_options* options = lunargoo_options_new();
    lunargoo_result* result = lunargoo_compile(options, &source, 1);
    const char* glsl = lunargoo_result_output(result, NULL, NULL, NULL);
    printf("%s\n%s", lunargoo_version(), glsl ? glsl : lunargoo_result_log(result));
    lunargoo_result_free(result);
    lunargoo_options_free(options);
    return 0;
}
