#version 450
// Takes long to compile.

layout(local_size_x = 1) in;
shared uint value;

#define FOUR(step) step step step step

void main() {
    uint x = value;
    FOUR(FOUR(FOUR(FOUR(FOUR(x = x * x + (x >> 3) ^ 5u;)))))
    value = x;
}
