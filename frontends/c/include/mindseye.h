// Mindseye's perception for C; see docs/c.md. Generated: UPDATE_HEADER=1 cargo test -p mindseye-c

#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

// In place of a material's number: none.
#define MINDSEYE_NO_MATERIAL 4294967295

// In place of a world's number: all of them.
#define MINDSEYE_EVERY_WORLD 4294967295

// What a call came to. Anything negative is an error, which `mindseye_error_message` explains.
typedef enum MindseyeStatus {
  // It is done.
  MINDSEYE_STATUS_OK = 0,
  // A round is under way, or there is none to poll. Nothing has changed.
  MINDSEYE_STATUS_NOT_READY = 1,
  // An argument cannot be used. Nothing has changed.
  MINDSEYE_STATUS_INVALID = -1,
  // The device did not open, or failed.
  MINDSEYE_STATUS_DEVICE = -2,
  // A bug in Mindseye. Free the handles that the call was given.
  MINDSEYE_STATUS_PANIC = -3,
} MindseyeStatus;

// What `MindseyeEntity.size` means.
typedef enum MindseyeShape {
  // Half its extents.
  MINDSEYE_SHAPE_BOX = 0,
  // Its radius.
  MINDSEYE_SHAPE_SPHERE = 1,
  // Its radius, and half its height without the caps. It lies along local Y.
  MINDSEYE_SHAPE_CAPSULE = 2,
  // Its radius, and half its height. It lies along local Y.
  MINDSEYE_SHAPE_CYLINDER = 3,
  // Its radii.
  MINDSEYE_SHAPE_ELLIPSOID = 4,
  // Nothing: it is the unbounded plane of local X and Z.
  MINDSEYE_SHAPE_PLANE = 5,
  // Its scale along each axis.
  MINDSEYE_SHAPE_MESH = 6,
} MindseyeShape;

// Where the work runs.
typedef enum MindseyeBackend {
  // A hardware GPU if there is one, or else the CPU.
  MINDSEYE_BACKEND_AUTO = 0,
  // The shaders, on any adapter.
  MINDSEYE_BACKEND_GPU = 1,
  // SIMD on threads.
  MINDSEYE_BACKEND_CPU = 2,
} MindseyeBackend;

// Threads that look, and their last results.
typedef struct MindseyeLookout MindseyeLookout;

// Entities, meshes, materials and light, in one world or in many numbered ones. A function without a number means world 0.
typedef struct MindseyeWorld MindseyeWorld;

// A point of view. It looks along its local -Z, with +Y up. Start from `mindseye_eye_default`.
typedef struct MindseyeEye {
  // Names it from one round to the next. No two in one world may have the same.
  uint32_t id;
  // The entity that it never sees, or 0.
  uint32_t owner;
  // Metres.
  float position[3];
  // x, y, z, w.
  float rotation[4];
  // Under a budget, eyes are served by this times the time since their last look.
  float priority;
  // Pixels across.
  uint32_t width;
  // Pixels down.
  uint32_t height;
  // From the top edge to the bottom edge.
  float fov_y_degrees;
  // 0 for a pinhole, or else the width of a panorama.
  float fov_x_degrees;
  // The least depth that it sees. Windows reserves the name `near`.
  float near_depth;
  // The greatest.
  float far_depth;
} MindseyeEye;

// How to open a lookout. All zeros are the defaults.
typedef struct MindseyeOptions {
  // A `MindseyeBackend`.
  uint32_t backend;
  // The most threads that work at once; 0 for one per core.
  uint32_t threads;
  // The time that a round may take; 0 for no limit.
  float budget_seconds;
} MindseyeOptions;

// What a round is to find. With all zeros it finds nothing.
typedef struct MindseyeRequest {
  // The game's clock, in seconds. It must not go back.
  double time;
  // The most sightings per eye.
  uint32_t sightings;
  // Whether to render colour, depth and id for the caller.
  bool images;
  // The ids of bodies to measure in every view. If nothing else is wanted, an eye that cannot see one costs next to nothing.
  const uint32_t *targets;
  // How many those are.
  size_t target_count;
} MindseyeRequest;

// A body that stands out in a view.
typedef struct MindseyeSighting {
  // The id of the whole body.
  uint32_t id;
  // From 0 to 1.
  float salience;
  // The pixels that show it.
  uint32_t pixels;
  // Its leftmost column, top row, rightmost column and bottom row.
  uint32_t bounds[4];
  // From the eye to `position`.
  float distance;
  // The mean of the points seen.
  float position[3];
} MindseyeSighting;

// A target that an eye sees, or is still aware of.
typedef struct MindseyeTarget {
  // The id of the whole body.
  uint32_t id;
  // The area that shows it.
  float pixels;
  // The share of it that nothing hides.
  float unoccluded;
  // From 0 to 1.
  float salience;
  // From 0 to 1: it rises while the target is in sight, and fades after.
  float awareness;
} MindseyeTarget;

// What one eye saw. Images have their top row first, and are null unless they were asked for.
typedef struct MindseyeLook {
  // The eye's index in the submission.
  size_t eye;
  // The best first.
  const struct MindseyeSighting *sightings;
  // How many those are.
  size_t sighting_count;
  // By id.
  const struct MindseyeTarget *targets;
  // How many those are.
  size_t target_count;
  // Three bytes a pixel.
  const uint8_t *color;
  // 0 where nothing was hit.
  const float *depth;
  // 0 where nothing was hit.
  const uint32_t *id;
} MindseyeLook;

// The eyes that were served. All its pointers last until the lookout next gives a round or an error, or is freed.
typedef struct MindseyeRound {
  // The most urgent first.
  const struct MindseyeLook *looks;
  // How many those are.
  size_t look_count;
  // The wall-clock time that it took.
  double cost_seconds;
  // The longest that any eye had gone without a look, on the game's clock.
  double oldest_look_seconds;
} MindseyeRound;

// A thing in a world. Start from `mindseye_entity_default`.
typedef struct MindseyeEntity {
  // Any number but 0, unique within the world.
  uint32_t id;
  // A `MindseyeShape`.
  uint32_t shape;
  // See `MindseyeShape`.
  float size[3];
  // From `mindseye_world_add_mesh`.
  uint32_t mesh;
  // Metres; +Y is up.
  float position[3];
  // x, y, z, w.
  float rotation[4];
  // Red, green and blue.
  uint8_t color[3];
  // Scenery blocks sight but is never a sighting.
  bool scenery;
  // At 1 it shows its full colour in the dark.
  float glow;
  // The id of the entity whose sighting it counts towards, or 0.
  uint32_t part_of;
} MindseyeEntity;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The last error of this thread, in UTF-8. It is never null, and lasts until this thread's next error.
const char *mindseye_error_message(void);

// A pinhole of 64 by 64 pixels and 90 degrees, at the origin.
struct MindseyeEye mindseye_eye_default(void);

// Opens a device and starts a lookout. After an error, `*lookout` is null.
enum MindseyeStatus mindseye_lookout_new(const struct MindseyeOptions *options, struct MindseyeLookout **lookout);

// Sets the side of the saliency grid for later submissions: 16, 32 or 64, which is the default. An eye is fastest with a cell for
// each pixel.
enum MindseyeStatus mindseye_lookout_set_cells(struct MindseyeLookout *lookout,
                                               uint32_t cells);

// Has the eyes in the world of this number forget their awareness before the next round.
enum MindseyeStatus mindseye_lookout_reset(struct MindseyeLookout *lookout, uint32_t number);

// Waits for a round that is under way, and frees the lookout. Null is fine.
void mindseye_lookout_free(struct MindseyeLookout *lookout);

// Copies the world and the eyes, starts a round, and returns. It is `NOT_READY` until the last round has been polled.
enum MindseyeStatus mindseye_lookout_submit(struct MindseyeLookout *lookout,
                                            const struct MindseyeWorld *world,
                                            const struct MindseyeEye *eyes,
                                            size_t eye_count,
                                            const struct MindseyeRequest *request);

// As `mindseye_lookout_submit`, with the number of each eye's world; null puts them all in world 0.
enum MindseyeStatus mindseye_lookout_submit_in(struct MindseyeLookout *lookout,
                                               const struct MindseyeWorld *world,
                                               const uint32_t *numbers,
                                               const struct MindseyeEye *eyes,
                                               size_t eye_count,
                                               const struct MindseyeRequest *request);

// Gives the submitted round, once, if it is done; and otherwise `NOT_READY`. With `wait` it blocks until it is done. A mistake in
// an eye or in the request is reported here.
enum MindseyeStatus mindseye_lookout_poll(struct MindseyeLookout *lookout,
                                          bool wait,
                                          struct MindseyeRound *round);

// Sets the colours of `count` entities from `first_row` on, with three bytes each.
enum MindseyeStatus mindseye_world_set_colors(struct MindseyeWorld *world,
                                              size_t first_row,
                                              const uint8_t *colors,
                                              size_t count);

// Stretches `count` entities from `first_row` on, from the size that they were added with, by three floats each.
enum MindseyeStatus mindseye_world_set_scales(struct MindseyeWorld *world,
                                              size_t first_row,
                                              const float *scales,
                                              size_t count);

// Shows or hides `count` entities from `first_row` on.
enum MindseyeStatus mindseye_world_set_visible(struct MindseyeWorld *world,
                                               size_t first_row,
                                               const bool *visible,
                                               size_t count);

// Gives `count` entities from `first_row` on a material each, or `MINDSEYE_NO_MATERIAL`.
enum MindseyeStatus mindseye_world_set_materials(struct MindseyeWorld *world,
                                                 size_t first_row,
                                                 const uint32_t *materials,
                                                 size_t count);

// Stores a material, and gives its number. `keys` is a JSON object, as a frame file's `material` is.
enum MindseyeStatus mindseye_world_add_material(struct MindseyeWorld *world, const char *keys, uint32_t *material);

// Replaces a material for all entities that have it.
enum MindseyeStatus mindseye_world_set_material(struct MindseyeWorld *world, uint32_t material, const char *keys);

// Changes the light of the world of this number; or, with `MINDSEYE_EVERY_WORLD`, of those that have none of their own.
// `keys` is a JSON object, as a frame file's `light` is. What it leaves out stays.
enum MindseyeStatus mindseye_world_set_light(struct MindseyeWorld *world, uint32_t number, const char *keys);

// A grey box of 2 m at the origin, which still needs an id.
struct MindseyeEntity mindseye_entity_default(void);

// An empty world. It never fails.
struct MindseyeWorld *mindseye_world_new(void);

// Frees a world. Null is fine.
void mindseye_world_free(struct MindseyeWorld *world);

// Copies a mesh in, for any number of entities, and gives its number. There are three floats to a vertex, and three indices to a triangle.
enum MindseyeStatus mindseye_world_add_mesh(struct MindseyeWorld *world,
                                            const float *vertices,
                                            size_t vertex_count,
                                            const uint32_t *triangles,
                                            size_t triangle_count,
                                            uint32_t *mesh);

// Adds an entity in the next row. A whole must come before its parts.
enum MindseyeStatus mindseye_world_add(struct MindseyeWorld *world, const struct MindseyeEntity *entity);

// As `mindseye_world_add`, to the world of this number, or to `MINDSEYE_EVERY_WORLD`.
enum MindseyeStatus mindseye_world_add_in(struct MindseyeWorld *world,
                                          uint32_t number,
                                          const struct MindseyeEntity *entity);

// Removes an entity and its parts. The last row moves into each one that is freed.
enum MindseyeStatus mindseye_world_remove(struct MindseyeWorld *world, uint32_t id);

// As `mindseye_world_remove`, from the world of this number. An entity that all worlds share leaves them all.
enum MindseyeStatus mindseye_world_remove_in(struct MindseyeWorld *world, uint32_t number, uint32_t id);

// Turns the world into `count` numbered worlds that cannot see each other. Scenery is stored once, in the first rows, and
// each world's other entities follow in one run of rows, in the order that they were added.
enum MindseyeStatus mindseye_world_replicate(struct MindseyeWorld *world,
                                             uint32_t count);

// Gives the row of an entity.
enum MindseyeStatus mindseye_world_row(const struct MindseyeWorld *world, uint32_t id, size_t *row);

// As `mindseye_world_row`, in the world of this number.
enum MindseyeStatus mindseye_world_row_in(const struct MindseyeWorld *world, uint32_t number, uint32_t id, size_t *row);

// Places `count` entities from `first_row` on, with three and four floats each. If `seconds` is not 0, they get the velocities
// that take them there in that time, which eyes see as motion.
enum MindseyeStatus mindseye_world_set_poses(struct MindseyeWorld *world,
                                             size_t first_row,
                                             const float *positions,
                                             const float *rotations,
                                             size_t count,
                                             float seconds);

// Stops everything in the world of this number, so that eyes see no motion after a teleport.
enum MindseyeStatus mindseye_world_clear_motion(struct MindseyeWorld *world, uint32_t number);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
