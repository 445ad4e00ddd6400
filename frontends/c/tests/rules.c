// Results, errors and forks, as a C caller meets them.

#include <assert.h>
#include <math.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mindseye.h"

#define REFUSED(call, words) assert((call) == MINDSEYE_STATUS_INVALID && strstr(mindseye_error_message(), words))

int main(void) {
    MindseyeWorld *world = mindseye_world_new();
    MindseyeEntity box = mindseye_entity_default();
    box.position[2] = -5;
    box.color[1] = box.color[2] = 0;
    REFUSED(mindseye_world_add(world, &box), "`id`");
    box.id = 7;
    REFUSED(mindseye_world_add(NULL, &box), "`world` is null");
    assert(mindseye_world_add(world, &box) == MINDSEYE_STATUS_OK);
    box.id = 8;
    box.shape = 99;
    REFUSED(mindseye_world_add(world, &box), "no MindseyeShape");
    REFUSED(mindseye_world_set_poses(world, 0, (float[]){NAN, 0, 0}, box.rotation, 1, 0), "positions[0]");
    REFUSED(mindseye_world_set_poses(world, 0, NULL, box.rotation, 1, 0), "`positions` is null");

    // A refusal must clear the handle, so it starts as something else.
    MindseyeLookout *lookout = (MindseyeLookout *)world;
    REFUSED(mindseye_lookout_new(&(MindseyeOptions){.backend = 9}, &lookout), "no MindseyeBackend");
    assert(!lookout && mindseye_lookout_new(&(MindseyeOptions){.backend = MINDSEYE_BACKEND_GPU}, &lookout) == 0);
    MindseyeEye eyes[] = {mindseye_eye_default(), mindseye_eye_default()};
    eyes[1].id = 1;
    eyes[1].owner = 7;
    MindseyeRequest request = {.sightings = 2, .images = true, .targets = (uint32_t[]){7}, .target_count = 1};
    MindseyeRound round;
    assert(mindseye_lookout_poll(lookout, false, &round) == MINDSEYE_STATUS_NOT_READY);
    assert(mindseye_lookout_submit(lookout, world, eyes, 2, &request) == MINDSEYE_STATUS_OK);
    assert(mindseye_lookout_submit(lookout, world, eyes, 2, &request) == MINDSEYE_STATUS_NOT_READY);
    while (mindseye_lookout_poll(lookout, false, &round) == MINDSEYE_STATUS_NOT_READY) {
    }
    // A face of 2 m at 4 m covers a quarter of each side of the view.
    const MindseyeLook *look = &round.looks[0];
    assert(round.look_count == 2 && look->sightings[0].id == 7 && look->sightings[0].pixels == 16 * 16);
    assert(look->id[32 * 64 + 32] == 7 && fabsf(look->depth[32 * 64 + 32] - 4) < 1e-4f && look->targets[0].id == 7);
    assert(round.looks[1].eye == 1 && round.looks[1].sighting_count == 0 && round.looks[1].target_count == 0);

    // On a coarser grid the ring that inhibits a place lies beyond the box, which then stands out more.
    float on_64_cells = look->sightings[0].salience;
    REFUSED(mindseye_lookout_set_cells(lookout, 48), "`cells` must be 16, 32 or 64");
    assert(mindseye_lookout_set_cells(lookout, 16) == MINDSEYE_STATUS_OK);
    assert(mindseye_lookout_submit(lookout, world, eyes, 1, &request) == MINDSEYE_STATUS_OK);
    assert(mindseye_lookout_poll(lookout, true, &round) == MINDSEYE_STATUS_OK);
    assert(round.looks[0].sightings[0].salience > on_64_cells);

    if (fork() == 0) {
        assert(mindseye_lookout_submit(lookout, world, eyes, 2, &request) == MINDSEYE_STATUS_DEVICE);
        mindseye_lookout_free(lookout);
        _exit(!strstr(mindseye_error_message(), "spawn"));
    }
    int child;
    assert(wait(&child) > 0 && child == 0);

    size_t row;
    assert(mindseye_world_row(world, 7, &row) == 0 && row == 0 && mindseye_world_remove(world, 7) == 0);
    assert(mindseye_lookout_submit(lookout, world, eyes, 1, &request) == MINDSEYE_STATUS_OK);
    REFUSED(mindseye_lookout_poll(lookout, true, &round), "`target` is 7");

    // Five worlds of one box: as added, green, half the size, hidden, and removed under a sky of its own.
    MindseyeWorld *worlds = mindseye_world_new();
    box.shape = MINDSEYE_SHAPE_BOX;
    assert(mindseye_world_add(worlds, &box) == 0 && mindseye_world_replicate(worlds, 5) == 0);
    uint32_t unlit;
    REFUSED(mindseye_world_add_material(worlds, "{\"unlitt\": true}", &unlit), "unlit");
    assert(mindseye_world_add_material(worlds, "{\"unlit\": true}", &unlit) == 0);
    assert(mindseye_world_set_materials(worlds, 0, (uint32_t[]){unlit, unlit, MINDSEYE_NO_MATERIAL}, 3) == 0);
    assert(mindseye_world_row_in(worlds, 1, 8, &row) == 0 && row == 1);
    assert(mindseye_world_set_colors(worlds, row, (uint8_t[]){0, 99, 0}, 1) == 0);
    assert(mindseye_world_set_scales(worlds, 2, (float[]){0.5, 0.5, 1}, 1) == 0);
    assert(mindseye_world_set_visible(worlds, 3, (bool[]){false}, 1) == 0);
    assert(mindseye_world_remove_in(worlds, 4, 8) == 0 && mindseye_world_clear_motion(worlds, 4) == 0);
    assert(mindseye_world_set_light(worlds, 4, "{\"sky\": \"#010203\"}") == 0 && mindseye_lookout_reset(lookout, 0) == 0);
    MindseyeEye five[] = {eyes[0], eyes[0], eyes[0], eyes[0], eyes[0]};
    request = (MindseyeRequest){.images = true};
    assert(mindseye_lookout_submit_in(lookout, worlds, (uint32_t[]){0, 1, 2, 3, 4}, five, 5, &request) == 0);
    assert(mindseye_lookout_poll(lookout, true, &round) == MINDSEYE_STATUS_OK && round.look_count == 5);
    for (look = round.looks; look < round.looks + 5; look++) {
        int pixels = 0;
        for (int pixel = 0; pixel < 64 * 64; pixel++) pixels += look->id[pixel] == 8;
        assert(pixels == ((int[]){256, 256, 64, 0, 0})[look->eye]);
        const char *middle = (const char *[]){"\xc8\0\0", "\0\x63\0", NULL, NULL, "\1\2\3"}[look->eye];
        assert(!middle || !memcmp(look->color + 3 * (32 * 64 + 32), middle, 3));
    }
    mindseye_world_free(worlds);

    mindseye_lookout_free(lookout);
    mindseye_lookout_free(NULL);
    mindseye_world_free(world);
    mindseye_world_free(NULL);
    return 0;
}
