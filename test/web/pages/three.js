import * as THREE from "three";

const SIZE = 160;
const renderer = new THREE.WebGLRenderer();
renderer.setSize(SIZE, SIZE);
renderer.shadowMap.enabled = true;
renderer.toneMapping = THREE.ACESFilmicToneMapping;
document.body.append(renderer.domElement);

const scene = new THREE.Scene();
scene.fog = new THREE.Fog(0x203040, 4, 14);
const camera = new THREE.PerspectiveCamera(50, 1, 0.5, 20);
camera.position.set(0, 3, 5);
camera.lookAt(0, 0, 0);
const sun = new THREE.DirectionalLight(0xffeedd, 3);
sun.position.set(2, 4, 3);
sun.castShadow = true;
scene.add(sun, new THREE.HemisphereLight(0x88aaff, 0x442200, 1));

const texels = Uint8Array.from({ length: 4 * 64 }, (_, at) => (at % 4 === 3 ? 255 : (at * 89) % 256));
const map = Object.assign(new THREE.DataTexture(texels, 8, 8), { needsUpdate: true });

function add(object, ...position) {
  object.position.set(...position);
  scene.add(Object.assign(object, { castShadow: object.isMesh, receiveShadow: true }));
  return object;
}

const metal = new THREE.MeshStandardMaterial({ map, roughness: 0.35, metalness: 0.4 });
add(new THREE.Mesh(new THREE.TorusKnotGeometry(0.6, 0.2), metal), -1, 1, 0);
add(new THREE.Mesh(new THREE.BoxGeometry(8, 0.1, 8), new THREE.MeshLambertMaterial({ color: 0x99aa88 })), 0, -0.3, 0);
const plastic = new THREE.MeshPhongMaterial({ color: 0xdd4422, shininess: 60 });
const balls = add(new THREE.InstancedMesh(new THREE.SphereGeometry(0.35), plastic, 3), 1.2, 0.3, 0);
for (let at = 0; at < 3; at++) balls.setMatrixAt(at, new THREE.Matrix4().makeTranslation(0, 0.7 * at, 1 - at));
add(new THREE.Points(new THREE.IcosahedronGeometry(2.2), new THREE.PointsMaterial({ size: 0.2 })), 0, 0.5, 0);

globalThis.result = renderer.compileAsync(scene, camera).then(() => {
  renderer.render(scene, camera);
  const [gl, pixels] = [renderer.getContext(), new Uint8Array(4 * SIZE * SIZE)];
  gl.readPixels(0, 0, SIZE, SIZE, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return { pixels: pixels.join(), error: gl.getError(), programs: renderer.info.programs.length };
});
