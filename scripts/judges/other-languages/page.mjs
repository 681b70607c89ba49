// The page of in_chromium.py. It compiles each text and runs each job; jobs.py says what their fields mean.

/**
 * @typedef {{format: GPUTextureFormat, dimension: GPUTextureViewDimension, extents: number[][], texel: number}} Picture
 * @typedef {{name: string, group: number, number: number, kind: string, type: string, contents: string[][],
 *     picture: Picture | null, wrap: GPUAddressMode, isWritten: boolean}} Binding
 * @typedef {{stages: Record<string, {text: string, entry: string}>, bindings: Binding[], counts: number[][],
 *     attributes: [number, string][], vertices: string[], targets: (GPUTextureFormat | null)[], clear: number,
 *     side: number, front_face: GPUFrontFace, depth_compare: GPUCompareFunction}} Job
 * @typedef {Map<string, {resource: GPUBuffer | GPUTexture, texel: number}>} Written
 */

const DEPTH_FORMAT = "depth32float";
const ROW_ALIGNMENT = 256;
const LIMITS = /** @type {const} */ ([
  "maxColorAttachmentBytesPerSample",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
  "maxComputeWorkgroupSizeY",
  "maxComputeWorkgroupStorageSize",
  "maxStorageBuffersPerShaderStage",
  "maxStorageTexturesPerShaderStage",
  "maxSampledTexturesPerShaderStage",
  "maxInterStageShaderVariables",
]);

/** @param {string} text */
const decoded = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
/** @param {Uint8Array} bytes */
const encoded = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

async function openDevice() {
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) throw new Error("the browser has no WebGPU adapter");
  const requiredFeatures = /** @type {GPUFeatureName[]} */ ([...adapter.features]);
  const requiredLimits = Object.fromEntries(LIMITS.map((name) => [name, adapter.limits[name]]));
  return adapter.requestDevice({ requiredFeatures, requiredLimits });
}

/** @param {GPUDevice} device @param {string} contents @param {number} usage */
function makeBuffer(device, contents, usage) {
  const data = decoded(contents);
  const buffer = device.createBuffer({ size: data.length, usage: usage | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(buffer, 0, data);
  return buffer;
}

/** @param {GPUDevice} device @param {Binding} binding @param {number} trial @param {Written} written */
function makeResource(device, { name, kind, type, contents, picture, wrap, isWritten }, trial, written) {
  if (kind === "sampler") {
    const mode = type === "non-filtering" ? "nearest" : "linear";
    const wraps = { addressModeU: wrap, addressModeV: wrap, addressModeW: wrap };
    const compare = type === "comparison" ? "less-equal" : undefined;
    return device.createSampler({ magFilter: mode, minFilter: mode, mipmapFilter: mode, compare, ...wraps });
  }
  if (!picture) {
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC;
    const buffer = makeBuffer(device, contents[trial][0], usage);
    if (isWritten) written.set(name, { resource: buffer, texel: 0 });
    return { buffer };
  }
  const { format, dimension, extents, texel } = picture;
  const use = kind === "texture" ? GPUTextureUsage.TEXTURE_BINDING : GPUTextureUsage.STORAGE_BINDING;
  const texture = device.createTexture({
    size: extents[0],
    mipLevelCount: extents.length,
    format,
    dimension: dimension === "1d" || dimension === "3d" ? dimension : "2d",
    usage: use | GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST,
  });
  extents.forEach((size, mipLevel) => {
    const rows = { bytesPerRow: texel * size[0], rowsPerImage: size[1] };
    device.queue.writeTexture({ texture, mipLevel }, decoded(contents[trial][mipLevel]), rows, size);
  });
  if (isWritten) written.set(name, { resource: texture, texel });
  return texture.createView({ dimension });
}

/** @param {GPUDevice} device @param {GPUBuffer | GPUTexture} resource @param {number} texel */
async function read(device, resource, texel) {
  const isBuffer = resource instanceof GPUBuffer;
  const row = isBuffer ? resource.size : texel * resource.width;
  const rows = isBuffer ? 1 : resource.height * resource.depthOrArrayLayers;
  const bytesPerRow = Math.ceil(row / ROW_ALIGNMENT) * ROW_ALIGNMENT;
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const buffer = device.createBuffer({ size: bytesPerRow * rows, usage });
  const encoder = device.createCommandEncoder();
  if (isBuffer) {
    encoder.copyBufferToBuffer(resource, 0, buffer, 0, row);
  } else {
    const size = [resource.width, resource.height, resource.depthOrArrayLayers];
    encoder.copyTextureToBuffer({ texture: resource }, { buffer, bytesPerRow, rowsPerImage: size[1] }, size);
  }
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  return encoded(new Uint8Array(buffer.getMappedRange()).filter((_, at) => at % bytesPerRow < row));
}

/** @param {GPUDevice} device @param {Job} job @param {GPUPipelineLayout} layout */
function makePipeline(device, job, layout) {
  /** @param {string} name */
  const stage = (name) => ({
    module: device.createShaderModule({ code: job.stages[name].text }),
    entryPoint: job.stages[name].entry,
  });
  if ("compute" in job.stages) return device.createComputePipeline({ layout, compute: stage("compute") });
  const attributes = job.attributes.map(([shaderLocation, scalar], index) => ({
    shaderLocation,
    format: /** @type {GPUVertexFormat} */ (`${scalar}x4`),
    offset: 16 * index,
  }));
  return device.createRenderPipeline({
    layout,
    vertex: { ...stage("vertex"), buffers: [{ arrayStride: 16 * attributes.length, attributes }] },
    fragment: { ...stage("fragment"), targets: job.targets.map((format) => format && { format }) },
    primitive: { frontFace: job.front_face },
    depthStencil: { format: DEPTH_FORMAT, depthWriteEnabled: true, depthCompare: job.depth_compare },
  });
}

/** @param {GPUDevice} device @param {GPUCommandEncoder} encoder @param {Job} job @param {Written} written */
function beginDrawing(device, encoder, job, written) {
  /** @param {string} name @param {GPUTextureFormat} format */
  function view(name, format) {
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
    const resource = device.createTexture({ size: [job.side, job.side], format, usage });
    written.set(name, { resource, texel: format === DEPTH_FORMAT ? 4 : 16 });
    return resource.createView();
  }
  const clearValue = { r: job.clear, g: job.clear, b: job.clear, a: job.clear };
  return encoder.beginRenderPass({
    colorAttachments: job.targets.map(
      (format, location) =>
        format && {
          view: view(String(location), format),
          loadOp: "clear",
          storeOp: "store",
          clearValue,
        },
    ),
    depthStencilAttachment: {
      view: view("depth", DEPTH_FORMAT),
      depthLoadOp: "clear",
      depthStoreOp: "store",
      depthClearValue: 1,
    },
  });
}

/** @param {GPUDevice} device @param {Job} job */
async function run(device, job) {
  const length = 1 + Math.max(-1, ...job.bindings.map(({ group }) => group));
  const groups = Array.from({ length }, (_, number) => job.bindings.filter(({ group }) => group === number));
  const { COMPUTE, FRAGMENT, VERTEX } = GPUShaderStage;
  const layouts = groups.map((group) =>
    device.createBindGroupLayout({
      entries: group.map(({ number, kind, type, picture, isWritten }) => ({
        binding: number,
        visibility: "compute" in job.stages ? COMPUTE : FRAGMENT | (isWritten ? 0 : VERTEX),
        // Each kind reads its own fields.
        [kind]: {
          type,
          sampleType: type,
          access: type,
          viewDimension: picture?.dimension,
          format: picture?.format,
        },
      })),
    }),
  );
  const pipeline = makePipeline(device, job, device.createPipelineLayout({ bindGroupLayouts: layouts }));
  const results = [];
  for (const [trial, [x, y, z]] of job.counts.entries()) {
    /** @type {Written} */
    const written = new Map();
    const bound = groups.map((group, number) =>
      device.createBindGroup({
        layout: layouts[number],
        entries: group.map((one) => ({ binding: one.number, resource: makeResource(device, one, trial, written) })),
      }),
    );
    const encoder = device.createCommandEncoder();
    if (pipeline instanceof GPUComputePipeline) {
      const pass = encoder.beginComputePass();
      for (const [number, group] of bound.entries()) pass.setBindGroup(number, group);
      pass.setPipeline(pipeline);
      pass.dispatchWorkgroups(x, y, z);
      pass.end();
    } else {
      const pass = beginDrawing(device, encoder, job, written);
      for (const [number, group] of bound.entries()) pass.setBindGroup(number, group);
      pass.setPipeline(pipeline);
      pass.setVertexBuffer(0, makeBuffer(device, job.vertices[trial], GPUBufferUsage.VERTEX));
      pass.draw(x, y);
      pass.end();
    }
    device.queue.submit([encoder.finish()]);
    /** @type {Record<string, string>} */
    const readback = {};
    for (const [name, { resource, texel }] of written) readback[name] = await read(device, resource, texel);
    results.push(readback);
  }
  return results;
}

/** A string says what went wrong. @param {GPUDevice} device @param {string | Job} question */
async function answer(device, question) {
  device.pushErrorScope("validation");
  if (typeof question === "string") device.createShaderModule({ code: question });
  const result = typeof question === "string" ? "" : await run(device, question).catch(String);
  return (await device.popErrorScope())?.message ?? result;
}

const opening = openDevice();
for (let number = 0; ; number++) {
  const question = /** @type {string | Job} */ (await (await fetch(String(number))).json());
  if (!question) break;
  const result = await opening.then((device) => answer(device, question)).catch(String);
  await fetch("answer", { method: "POST", body: JSON.stringify(result) });
}
