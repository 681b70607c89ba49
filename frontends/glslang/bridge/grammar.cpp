// glslang's parser as it ships, compiled under another name so that it takes its tokens from scanner.cpp. glslang has no
// hook for that.

#define yyparse parseTokens
#define yylex nextToken
#define yydebug tracesParser

#include "glslang/MachineIndependent/glslang_tab.cpp"
