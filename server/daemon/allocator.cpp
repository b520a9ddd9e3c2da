// jemalloc reads this as it starts. Without a thread of its own, it returns a thread's freed pages to the
// system only while that thread goes on allocating, so what a navmesh's rebuild needed would be kept for
// good.
extern "C" {
[[gnu::visibility("default")]] const char* malloc_conf = "background_thread:true";
}
