# Private. What the next decision is to use.

uint32 adapter_version
Lesson[] lessons
