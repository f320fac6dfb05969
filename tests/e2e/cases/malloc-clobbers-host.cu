//! expect: malloc-clobbers-host error
//! message: planet
struct Planet {
    double mass, radius;
};

int main() {
    Planet planet = {5.97e24, 6.37e6};
#ifdef FIXED
    Planet *d_planet;
    cudaMalloc((void **)&d_planet, sizeof(Planet));
#else
    cudaMalloc((void **)&planet, sizeof(Planet)); //! cause
#endif
    return planet.mass != 5.97e24;
}
