//! Perception on a host's own wgpu device.

use crate::common::every;
use crate::lookout::scene;
use mindseye_perception::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

#[test]
fn results_stay_in_the_hosts_buffers_and_its_callbacks_stay_its_own() {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let (host, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let errors = Arc::new(AtomicU32::new(0));
    let counter = errors.clone();
    host.on_uncaptured_error(Arc::new(move |_| _ = counter.fetch_add(1, Ordering::Relaxed)));
    let losses = Arc::new(AtomicU32::new(0));
    let counter = losses.clone();
    host.set_device_lost_callback(move |_, _| _ = counter.fetch_add(1, Ordering::Relaxed));
    let buffer = |size| {
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        host.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    };
    let read = |buffer: &wgpu::Buffer| {
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        host.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        bytemuck::cast_slice::<u8, u32>(&buffer.get_mapped_range(..).unwrap()).to_vec()
    };

    let device = Device::on_wgpu(&host, &queue, &DeviceOptions::default()).unwrap();
    let (world, eyes) = scene(3);
    let mut perception = Perception::new(&device);
    let request = Request::new(Outputs::ALL).most_sightings(2);
    let [color, depth, id] = [3 * 4 * 4096; 3].map(buffer);
    let sightings = buffer(3 * 80);
    let mut to = Destinations::default();
    to.color = Some(&color);
    to.depth = Some(&depth);
    to.id = Some(&id);
    to.sightings = Some(&sightings);
    perception.look_into(&world, &eyes, &request, &to).unwrap();
    assert_eq!(device.traffic().read_back, 0);
    let expected = perception.look(&world, &eyes, &request).unwrap();
    let images = &expected.batches()[0];
    let list = &read(&sightings)[40..];
    let seen = expected.eye(2).sightings()[0];
    assert!(
        read(&id) == images.id() && read(&depth).into_iter().map(f32::from_bits).eq(images.depth().iter().copied())
    );
    assert!(every(read(&color).iter().zip(images.color()), |(word, pixel)| word.to_le_bytes()[..3] == *pixel));
    assert_eq!([list[0] & 8, list[1], list[7], list[8], list[9]], [0, 1, 1, seen.salience.to_bits(), seen.pixels]);

    let (_, too_many) = scene(4);
    let error = perception.look_into(&world, &too_many, &request, &to).unwrap_err().to_string();
    assert!(error.contains("at least 65536 bytes"), "{error}");
    // The buffers are still mapped, which is an error of ours to report, and not one for the host's callback.
    assert!(perception.look_into(&world, &eyes, &request, &to).is_err());
    assert_eq!(errors.load(Ordering::Relaxed), 0);
    buffer(u64::MAX);
    host.destroy();
    _ = host.poll(wgpu::PollType::wait_indefinitely());
    assert_eq!(errors.load(Ordering::Relaxed), 1);
    assert_eq!(losses.load(Ordering::Relaxed), 1);
}
