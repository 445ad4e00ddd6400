// Times native Embree 4 on pinhole views, with coherent packets of rays, and writes the last round's depth.
// embree_packets.py writes the input, builds this and runs it.
#include <embree4/rtcore.h>
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 4 };

// Embree traces a packet that is wider than the processor's vectors ray by ray, at a quarter of its speed.
#ifdef __AVX512F__
enum { RAYS = 16 };
typedef struct RTCRayHit16 Packet;
#define intersect rtcIntersect16
#define SETTINGS NULL
#else
enum { RAYS = 8 };
typedef struct RTCRayHit8 Packet;
#define intersect rtcIntersect8
#define SETTINGS "max_isa=avx2"
#endif

typedef struct {
    uint32_t vertices, triangles, eyes, width, height;
    float pixel, near, far;
} Header;

typedef struct {
    float position[3];
    float to_world[3][3];
} Eye;

typedef struct {
    uint32_t id;
    float color[3];
} Face;

typedef struct {
    float *depth;
    uint32_t *id;
    uint8_t *color;
} Images;

static void fail(const char *problem) {
    fprintf(stderr, "embree_packets: %s\n", problem);
    exit(1);
}

static void *take(FILE *file, size_t size) {
    void *data = malloc(size + 16);  // Embree reads whole vectors past the last vertex
    if (!data || fread(data, 1, size, file) != size) fail("cannot read the scene");
    return data;
}

static void aim(Packet *packet, const Header *header, const Eye *eye, uint32_t left, uint32_t top) {
    for (int i = 0; i < RAYS; i++) {
        float x = (left + i % 4 + 0.5f - header->width / 2.0f) * header->pixel;
        float y = (header->height / 2.0f - top - i / 4 - 0.5f) * header->pixel;
        packet->ray.org_x[i] = eye->position[0];
        packet->ray.org_y[i] = eye->position[1];
        packet->ray.org_z[i] = eye->position[2];
        packet->ray.dir_x[i] = eye->to_world[0][0] * x + eye->to_world[0][1] * y - eye->to_world[0][2];
        packet->ray.dir_y[i] = eye->to_world[1][0] * x + eye->to_world[1][1] * y - eye->to_world[1][2];
        packet->ray.dir_z[i] = eye->to_world[2][0] * x + eye->to_world[2][1] * y - eye->to_world[2][2];
        packet->ray.tnear[i] = header->near;
        packet->ray.tfar[i] = header->far;
        packet->ray.time[i] = 0;
        packet->ray.mask[i] = ~0u;
        packet->ray.flags[i] = 0;
        packet->hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
    }
}

static void shade(const Packet *packet, int ray, const Face *faces, Images images, size_t pixel) {
    if (packet->hit.geomID[ray] == RTC_INVALID_GEOMETRY_ID) {
        images.depth[pixel] = 0;
        images.id[pixel] = 0;
        memset(images.color + 3 * pixel, 200, 3);
        return;
    }
    const Face *face = &faces[packet->hit.primID[ray]];
    float x = packet->hit.Ng_x[ray];
    float y = packet->hit.Ng_y[ray];
    float z = packet->hit.Ng_z[ray];
    float light = 0.65f + 0.35f * fabsf(x + 2 * y + z) / sqrtf(6 * (x * x + y * y + z * z));
    images.depth[pixel] = packet->ray.tfar[ray];
    images.id[pixel] = face->id;
    for (int c = 0; c < 3; c++) images.color[3 * pixel + c] = face->color[c] * light;
}

static void render(RTCScene scene, const Header *header, const Eye *eye, const Face *faces, Images images, size_t first) {
    struct RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    arguments.feature_mask = RTC_FEATURE_FLAG_TRIANGLE;
    _Alignas(64) int valid[RAYS];
    memset(valid, 0xff, sizeof valid);
    for (uint32_t top = 0; top < header->height; top += RAYS / 4) {
        for (uint32_t left = 0; left < header->width; left += 4) {
            Packet packet;
            aim(&packet, header, eye, left, top);
            intersect(valid, scene, &packet, &arguments);
            for (int i = 0; i < RAYS; i++) shade(&packet, i, faces, images, first + (top + i / 4) * header->width + left + i % 4);
        }
    }
}

int main(int argc, char **argv) {
    FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!file) fail("it takes a scene to read and a file to write");
    const Header *header = take(file, sizeof *header);
    float *vertices = take(file, 12ul * header->vertices);
    uint32_t *triangles = take(file, 12ul * header->triangles);
    const Face *faces = take(file, sizeof(Face) * header->triangles);
    const Eye *eyes = take(file, sizeof(Eye) * header->eyes);

    RTCDevice device = rtcNewDevice(SETTINGS);
    RTCScene scene = rtcNewScene(device);
    RTCGeometry soup = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(soup, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, vertices, 0, 12, header->vertices);
    rtcSetSharedGeometryBuffer(soup, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, triangles, 0, 12, header->triangles);
    rtcCommitGeometry(soup);
    rtcAttachGeometry(scene, soup);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
    rtcCommitScene(scene);
    if (rtcGetDeviceError(device) != RTC_ERROR_NONE) fail("Embree cannot build the scene");

    size_t each = (size_t)header->width * header->height;
    size_t all = each * header->eyes;
    Images images = {malloc(4 * all), malloc(4 * all), malloc(3 * all)};
    if (!images.depth || !images.id || !images.color) fail("the images do not fit in memory");
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start = omp_get_wtime();
#pragma omp parallel for schedule(dynamic, 4)
        for (uint32_t eye = 0; eye < header->eyes; eye++) render(scene, header, &eyes[eye], faces, images, eye * each);
        best = fmin(best, omp_get_wtime() - start);
    }
    FILE *out = fopen(argv[2], "wb");
    if (!out || fwrite(images.depth, 4, all, out) != all || fclose(out)) fail("cannot write the depths");
    printf("%f\n", header->eyes / best);
}
