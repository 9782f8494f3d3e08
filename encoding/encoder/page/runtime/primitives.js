// The cryptographic primitives behind webcrypto.py.

import { AEAD_AES_256_GCM, CipherSuite, KDF_HKDF_SHA256, KEM_DHKEM_X25519_HKDF_SHA256 } from "hpke";

const { subtle } = crypto;
const suite = new CipherSuite(KEM_DHKEM_X25519_HKDF_SHA256, KDF_HKDF_SHA256, AEAD_AES_256_GCM);
const WORDS = 4; // in an AES block

const bytes = async (buffer) => new Uint8Array(await buffer);
const rawKey = (key, algorithm, ...uses) => subtle.importKey("raw", key, algorithm, false, uses);
const refused = () => undefined; // None in Python

// WebCrypto takes a bare private key only inside PKCS #8 (RFC 8410), whose wrapping differs in one byte.
function privateKey(key, curve) {
  const [identifier, use] = { X25519: ["6e", "deriveBits"], Ed25519: ["70", "sign"] }[curve];
  const wrapping = Uint8Array.fromHex(`302e020100300506032b65${identifier}04220420`);
  return subtle.importKey("pkcs8", Uint8Array.of(...wrapping, ...key), curve, true, [use]);
}

export async function publicKey(key, curve) {
  const { x } = await subtle.exportKey("jwk", await privateKey(key, curve));
  return Uint8Array.fromBase64(x, { alphabet: "base64url" });
}

export const sha256 = (data) => bytes(subtle.digest("SHA-256", data));

export async function hkdf(key, length, salt, info, hashBits) {
  const settings = { name: "HKDF", hash: `SHA-${hashBits}`, salt, info };
  return bytes(subtle.deriveBits(settings, await rawKey(key, "HKDF", "deriveBits"), 8 * length));
}

export async function pbkdf2(passphrase, salt, iterations) {
  const settings = { name: "PBKDF2", hash: "SHA-256", salt, iterations };
  return bytes(subtle.deriveBits(settings, await rawKey(passphrase, "PBKDF2", "deriveBits"), 256));
}

export const encrypt = async (key, iv, plain) =>
  bytes(subtle.encrypt({ name: "AES-GCM", iv }, await rawKey(key, "AES-GCM", "encrypt"), plain));

export const decrypt = async (key, iv, encrypted) =>
  bytes(subtle.decrypt({ name: "AES-GCM", iv }, await rawKey(key, "AES-GCM", "decrypt"), encrypted)).catch(refused);

export const sign = async (key, message) => bytes(subtle.sign("Ed25519", await privateKey(key, "Ed25519"), message));

export const verify = (key, message, signature) =>
  rawKey(key, "Ed25519", "verify")
    .then((signer) => subtle.verify("Ed25519", signer, signature, message))
    .catch(() => false);

export const seal = (key, plain, info) =>
  suite
    .DeserializePublicKey(key)
    .then((recipient) => suite.Seal(recipient, plain, { info }))
    .then(({ encapsulatedSecret, ciphertext }) => Uint8Array.of(...encapsulatedSecret, ...ciphertext), refused);

export async function unseal(key, sealed, info) {
  const recipient = await suite.DeserializePrivateKey(key, true);
  return suite.Open(recipient, sealed.slice(0, 32), sealed.slice(32), { info }).catch(refused);
}

// WebCrypto has no ECB, but CBC decryption is ECB followed by an XOR with the block before, which can be undone.
// It also insists on padding, so every input gets two more blocks: zeros, and what decrypts to padding after zeros.
export async function blockPrfs(...keyBytes) {
  const mode = { name: "AES-CBC", iv: new Uint8Array(16) };
  const keys = await Promise.all(keyBytes.map((key) => rawKey(key, "AES-CBC", "encrypt", "decrypt")));
  const paddings = await Promise.all(keys.map((key) => subtle.encrypt(mode, key, new Uint8Array())));
  return async (source, target) => {
    const padded = withWords(source, (words) => {
      const longer = new Int32Array(words.length + 2 * WORDS);
      longer.set(words);
      return longer;
    });
    const length = padded.length - 2 * WORDS;
    const decrypt = async (key, place) => {
      padded.set(new Int32Array(paddings[place]), length + WORDS);
      const chained = new Int32Array(await subtle.decrypt(mode, key, padded)); // it copies `padded` before it returns
      withWords(target, (words) => unchain(words.subarray(place * length, (place + 1) * length), chained, padded));
    };
    await Promise.all(keys.map(decrypt));
  };
}

function unchain(words, chained, blocks) {
  words.set(chained.subarray(0, Math.min(WORDS, words.length)));
  for (let at = WORDS; at < words.length; at++) words[at] = chained[at] ^ blocks[at - WORDS];
}

/** Gives `use` a view of a Python array's own memory. */
function withWords(array, use) {
  const buffer = array.getBuffer("i32");
  try {
    return use(buffer.data);
  } finally {
    buffer.release();
  }
}
