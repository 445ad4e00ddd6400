// FROZEN: a program written against release 0.1.0. Never edit this file; if it fails, a promise to users is broken.
//
// It calls every function and uses every field. Built against today's header it holds the names, and built against
// the header beside it, the layouts and numbers too.

#include <assert.h>
#include <math.h>
#include <mindseye.h>
#include <string.h>

#define OK(call) assert((call) == MINDSEYE_STATUS_OK)
#define NEAR(got, expected) assert(fabs((got) - (expected)) < 1e-2)

// The pixel just right of and below the middle of a 64 by 64 view.
enum { MIDDLE = 32 * 64 + 32 };

static const float UNTURNED[] = {0, 0, 0, 1};

static MindseyeLookout *open_lookout(MindseyeBackend backend) {
    MindseyeLookout *lookout;
    OK(mindseye_lookout_new(&(MindseyeOptions){.backend = backend, .threads = 1, .budget_seconds = 60}, &lookout));
    return lookout;
}

static MindseyeRound look(MindseyeLookout *lookout, const MindseyeWorld *world, MindseyeEye eye, MindseyeRequest request) {
    MindseyeRound round;
    OK(mindseye_lookout_submit(lookout, world, &eye, 1, &request));
    OK(mindseye_lookout_poll(lookout, true, &round));
    assert(round.look_count == 1 && round.looks[0].eye == 0);
    return round;
}

// A red box at (0, 0, -5). From the origin, its face of 2 m at 4 m covers 16 by 16 pixels.
static MindseyeEntity red_box(uint32_t id) {
    MindseyeEntity box = mindseye_entity_default();
    box.id = id;
    box.position[2] = -5;
    memcpy(box.color, (uint8_t[]){200, 0, 0}, sizeof box.color);
    return box;
}

static void results_show_a_box(MindseyeBackend backend) {
    MindseyeWorld *world = mindseye_world_new();
    MindseyeEntity box = red_box(7);
    box.glow = 1;
    OK(mindseye_world_add(world, &box));
    MindseyeLookout *lookout = open_lookout(backend);
    MindseyeRequest request = {.time = 0, .sightings = 4, .images = true, .targets = &box.id, .target_count = 1};
    look(lookout, world, mindseye_eye_default(), request);
    request.time = 2;
    MindseyeRound round = look(lookout, world, mindseye_eye_default(), request);
    assert(round.cost_seconds > 0);
    NEAR(round.oldest_look_seconds, 2);

    const MindseyeLook *view = &round.looks[0];
    assert(view->id[MIDDLE] == 7 && view->id[0] == 0);
    assert(view->color[3 * MIDDLE] == 255 && view->color[3 * MIDDLE + 1] == 0);
    NEAR(view->depth[MIDDLE], 4);

    const MindseyeSighting *sighting = &view->sightings[0];
    assert(view->sighting_count == 1 && sighting->id == 7 && sighting->pixels == 256);
    assert(memcmp(sighting->bounds, (uint32_t[]){24, 24, 39, 39}, sizeof sighting->bounds) == 0);
    assert(sighting->salience > 0.1 && sighting->salience <= 1);
    NEAR(sighting->distance, 4);
    NEAR(sighting->position[2], -4);

    const MindseyeTarget *target = &view->targets[0];
    assert(view->target_count == 1 && target->id == 7 && target->salience > 0.1);
    NEAR(target->pixels, 256);
    NEAR(target->unoccluded, 1);
    NEAR(target->awareness, 1 - exp(-2 * target->salience));

    mindseye_lookout_free(lookout);
    mindseye_world_free(world);
}

static void each_shape_is_as_deep_as_its_size_says(MindseyeLookout *lookout) {
    // The eye looks straight down from 10 m, through a single pixel.
    MindseyeEye eye = mindseye_eye_default();
    eye.width = 1;
    eye.height = 1;
    eye.position[1] = 10;
    memcpy(eye.rotation, (float[]){-1, 0, 0, 1}, sizeof eye.rotation);
    const struct {
        MindseyeShape shape;
        float top;
    } cases[] = {
        {MINDSEYE_SHAPE_BOX, 2},       {MINDSEYE_SHAPE_SPHERE, 1}, {MINDSEYE_SHAPE_CAPSULE, 3}, {MINDSEYE_SHAPE_CYLINDER, 2},
        {MINDSEYE_SHAPE_ELLIPSOID, 2}, {MINDSEYE_SHAPE_PLANE, 0},  {MINDSEYE_SHAPE_MESH, 4},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        MindseyeWorld *world = mindseye_world_new();
        MindseyeEntity entity = mindseye_entity_default();
        entity.id = 1;
        entity.shape = cases[index].shape;
        memcpy(entity.size, (float[]){1, 2, 3}, sizeof entity.size);
        const float roof[] = {-1, 2, -1, 1, 2, -1, 0, 2, 1};
        OK(mindseye_world_add_mesh(world, roof, 3, (uint32_t[]){0, 1, 2}, 1, &entity.mesh));
        OK(mindseye_world_add(world, &entity));
        MindseyeRound round = look(lookout, world, eye, (MindseyeRequest){.images = true});
        NEAR(round.looks[0].depth[0], 10 - cases[index].top);
        mindseye_world_free(world);
    }
}

static uint32_t pixels_sighted(MindseyeLookout *lookout, const MindseyeWorld *world, MindseyeEye eye) {
    MindseyeRound round = look(lookout, world, eye, (MindseyeRequest){.sightings = 4});
    assert(round.looks[0].sighting_count <= 1);
    return round.looks[0].sighting_count ? round.looks[0].sightings[0].pixels : 0;
}

static void eyes_have_lenses_ranges_and_owners(MindseyeLookout *lookout) {
    MindseyeWorld *world = mindseye_world_new();
    MindseyeEntity box = red_box(7);
    OK(mindseye_world_add(world, &box));
    MindseyeEye eyes[5];
    for (uint32_t index = 0; index < 5; index++) {
        eyes[index] = mindseye_eye_default();
        eyes[index].id = index;
        eyes[index].priority = 2;
    }
    eyes[0].owner = 7;
    eyes[1].near_depth = 7;
    eyes[2].far_depth = 3;
    for (size_t index = 0; index < 3; index++) {
        assert(pixels_sighted(lookout, world, eyes[index]) == 0);
    }
    // The tangent of half of this is a half, so the box is twice as wide.
    eyes[3].fov_y_degrees = 53.1301f;
    assert(pixels_sighted(lookout, world, eyes[3]) == 32 * 32);
    // The face spans 28 degrees each way, which is 4 columns of 5.6 degrees and 20 rows of 1.4.
    eyes[4].fov_x_degrees = 360;
    assert(pixels_sighted(lookout, world, eyes[4]) == 4 * 20);
    mindseye_world_free(world);
}

static void entities_are_moved_joined_and_removed(MindseyeLookout *lookout) {
    MindseyeWorld *world = mindseye_world_new();
    MindseyeEntity whole = red_box(1);
    MindseyeEntity part = red_box(2);
    MindseyeEntity wall = red_box(3);
    part.part_of = 1;
    wall.scenery = true;
    wall.position[1] = 3;
    memcpy(wall.rotation, (float[]){0, 1, 0, 0}, sizeof wall.rotation);
    OK(mindseye_world_add(world, &whole));
    OK(mindseye_world_add(world, &part));
    OK(mindseye_world_add(world, &wall));

    size_t row;
    OK(mindseye_world_row(world, 2, &row));
    assert(row == 1);
    OK(mindseye_world_set_poses(world, row, (float[]){2, 0, -5}, UNTURNED, 1, 0.5f));
    assert(pixels_sighted(lookout, world, mindseye_eye_default()) == 2 * 256);
    OK(mindseye_world_remove(world, 1));
    assert(pixels_sighted(lookout, world, mindseye_eye_default()) == 0);

    assert(mindseye_world_row(world, 2, &row) == MINDSEYE_STATUS_INVALID && strlen(mindseye_error_message()) > 0);
    mindseye_world_free(world);
}

int main(void) {
    assert(MINDSEYE_STATUS_INVALID < 0 && MINDSEYE_STATUS_DEVICE < 0 && MINDSEYE_STATUS_PANIC < 0);
    results_show_a_box(MINDSEYE_BACKEND_CPU);
    results_show_a_box(MINDSEYE_BACKEND_GPU);

    MindseyeLookout *lookout = open_lookout(MINDSEYE_BACKEND_AUTO);
    MindseyeRound round;
    assert(mindseye_lookout_poll(lookout, false, &round) == MINDSEYE_STATUS_NOT_READY);
    each_shape_is_as_deep_as_its_size_says(lookout);
    eyes_have_lenses_ranges_and_owners(lookout);
    entities_are_moved_joined_and_removed(lookout);
    mindseye_lookout_free(lookout);
    return 0;
}
