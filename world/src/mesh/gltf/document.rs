//! The parts of glTF 2.0's JSON that bear on a still picture. All other keys are passed over.

use mindseye_types::Invalid;
use serde::Deserialize;
use std::collections::BTreeMap;

/// The item that an index names. `list` is what the file calls them.
pub fn item<'a, T>(items: &'a [T], index: usize, list: &str) -> Result<&'a T, Invalid> {
    let problem = || format!("is named, but does not exist; there are {}", items.len());
    items.get(index).ok_or_else(|| Invalid::new(format!("{list}[{index}]"), problem()))
}

/// Every key may be absent, and what needs one says so.
macro_rules! objects {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $kind:ty,)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name {
            $($(#[$attribute])* pub $field: $kind,)*
        }
    )*};
}

pub type Attributes = BTreeMap<String, usize>;

objects! {
    Header { asset: Asset, extensions_required: Vec<String>, }
    Asset { version: String, }
    Document {
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
    }
    Scene { nodes: Vec<usize>, }
    Node {
        children: Vec<usize>,
        mesh: Option<usize>,
        skin: Option<usize>,
        weights: Option<Vec<f64>>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Option<Instancing>,
        #[serde(rename = "KHR_node_visibility")]
        visibility: Visibility,
    }
    Instancing { attributes: Attributes, }
    Visibility { visible: Option<bool>, }
    Mesh { primitives: Vec<Primitive>, weights: Vec<f64>, }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<Attributes>,
    }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize>, }
    Material {
        pbr_metallic_roughness: BaseColor,
        emissive_factor: [f64; 3],
        emissive_texture: Option<TextureInfo>,
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    BaseColor {
        #[serde(alias = "diffuseFactor")]
        base_color_factor: Option<[f64; 4]>,
        #[serde(alias = "diffuseTexture")]
        base_color_texture: Option<TextureInfo>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")]
        unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        specular_glossiness: Option<BaseColor>,
        #[serde(rename = "KHR_materials_emissive_strength")]
        emissive_strength: EmissiveStrength,
        #[serde(rename = "KHR_materials_transmission")]
        transmission: Transmission,
    }
    EmissiveStrength { emissive_strength: Option<f64>, }
    Transmission { transmission_factor: f64, }
    TextureInfo { index: usize, tex_coord: u32, extensions: TextureExtensions, }
    TextureExtensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: TextureTransform,
    }
    TextureTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<u32>, }
    Texture { source: Option<usize>, sampler: Option<usize>, }
    Sampler { mag_filter: u32, wrap_s: u32, wrap_t: u32, }
    Image { uri: Option<String>, buffer_view: Option<usize>, }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        #[serde(rename = "type")]
        shape: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparseList, values: SparseList, }
    SparseList { buffer_view: usize, byte_offset: usize, component_type: u32, }
    BufferView { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: Option<usize>, }
    Buffer { uri: Option<String>, }
}
