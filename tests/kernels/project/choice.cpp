template <int blocks>
void LaunchOn(void* out);

void Launch(void* out) { LaunchOn<2>(out); }
