#version 450
// Counts for how long each point stays near the Mandelbrot set, or turns the counts into greys.

layout(local_size_x = 64) in;
layout(binding = 0) buffer Image { uint pixels[]; };
layout(push_constant) uniform Pass { float span; uint iterations; uint shades; };

const uint SIDE = 256;

void main() {
    uint at = gl_GlobalInvocationID.x;
    if (shades != 0) {
        pixels[at] = uint(255.0 * sqrt(float(pixels[at]) / float(max(iterations, 1))));
        return;
    }
    vec2 c = (vec2(at % SIDE, at / SIDE) / SIDE - 0.5) * span - vec2(0.5, 0.0), z = c;
    uint steps = 0;
    for (; steps < iterations && dot(z, z) < 4.0; steps++)
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
    pixels[at] = steps;
}
