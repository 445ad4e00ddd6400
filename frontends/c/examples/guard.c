// A guard watches a red ball roll out from behind a wall. See docs/c.md for how to build it.

#include <stdio.h>

#include "mindseye.h"

#define CHECK(call)                                                      \
    if ((call) < 0) {                                                    \
        fprintf(stderr, "%s: %s\n", #call, mindseye_error_message());    \
        return 1;                                                        \
    }

int main(void) {
    MindseyeWorld *world = mindseye_world_new();
    MindseyeEntity ball = mindseye_entity_default();
    ball.id = 1;
    ball.shape = MINDSEYE_SHAPE_SPHERE;
    ball.size[0] = 0.5f;
    ball.color[1] = ball.color[2] = 30;
    CHECK(mindseye_world_add(world, &ball));

    const float vertices[] = {-9, -2, -4, 0, -2, -4, 0, 2, -4, -9, 2, -4};
    const uint32_t triangles[] = {0, 1, 2, 0, 2, 3};
    MindseyeEntity wall = mindseye_entity_default();
    wall.id = 2;
    wall.shape = MINDSEYE_SHAPE_MESH;
    wall.scenery = true;
    CHECK(mindseye_world_add_mesh(world, vertices, 4, triangles, 2, &wall.mesh));
    CHECK(mindseye_world_add(world, &wall));

    MindseyeLookout *lookout;
    CHECK(mindseye_lookout_new(&(MindseyeOptions){.threads = 1, .budget_seconds = 0.002f}, &lookout));
    MindseyeEye guard = mindseye_eye_default();
    for (int frame = 0; frame < 60; frame++) {
        const float position[] = {-3 + 0.1f * frame, 0, -8};
        const float rotation[] = {0, 0, 0, 1};
        CHECK(mindseye_world_set_poses(world, 0, position, rotation, 1, 1 / 60.0f));
        CHECK(mindseye_lookout_submit(lookout, world, &guard, 1, &(MindseyeRequest){.time = frame / 60.0, .sightings = 4}));
        // A game would go on with its frame, and poll without waiting in the next one.
        MindseyeRound round;
        CHECK(mindseye_lookout_poll(lookout, true, &round));
        if (round.looks[0].sighting_count > 0) {
            const MindseyeSighting *best = &round.looks[0].sightings[0];
            printf("entity %u is seen at frame %d, %.0f m away\n", best->id, frame, best->distance);
            break;
        }
    }
    mindseye_lookout_free(lookout);
    mindseye_world_free(world);
    return 0;
}
