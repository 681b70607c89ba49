// jemalloc's settings, for build.rs. Page faults are a third of the time for one shader, and huge pages save many.
const char* malloc_conf = "thp:always";
