# Private. The policy's and the reflector's weights, so that no disk need be shared.

uint32 version
string origin  # the prompts and the starting adapters that they build on
string sha256
uint8[] safetensors
