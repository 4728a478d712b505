# Private. The policy's and the reflector's weights, so that no disk need be shared.

uint32 version
uint8[] safetensors
