// Macros of the kind that a project keeps in a header of its own.
#ifndef MISTAKES_H
#define MISTAKES_H

#define COUNT 64
#define BYTES (COUNT * sizeof(int))
#define ROWS 2
#define UPLOAD(to, from, bytes) cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice)

#endif
