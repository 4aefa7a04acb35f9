"""Floating point: bodies that attract each other."""

from itertools import combinations

bodies = [([i, i * i % 5, -i / 2], [0.1 * i, 0.0, 0.05], 1.0 + i) for i in map(float, range(5))]
pairs = list(combinations(bodies, 2))
for _ in range(60_000):
    for ((x1, y1, z1), v1, m1), ((x2, y2, z2), v2, m2) in pairs:
        dx, dy, dz = x1 - x2, y1 - y2, z1 - z2
        pull = 0.001 * (dx * dx + dy * dy + dz * dz + 1.0) ** -1.5
        v1[0] -= dx * m2 * pull
        v1[1] -= dy * m2 * pull
        v1[2] -= dz * m2 * pull
        v2[0] += dx * m1 * pull
        v2[1] += dy * m1 * pull
        v2[2] += dz * m1 * pull
    for position, (vx, vy, vz), _mass in bodies:
        position[0] += 0.001 * vx
        position[1] += 0.001 * vy
        position[2] += 0.001 * vz
print(round(bodies[0][0][0], 3))
