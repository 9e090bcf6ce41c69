// Apache Milagro's M-Pin client behind a pipe: a line of JSON in, a line out. Bytes are in hex.
// usage: node milagro_client.js PACKAGE_FOLDER CURVE
'use strict';
const crypto = require('crypto');
const readline = require('readline');

const CTX = require(process.argv[2]);
const ctx = new CTX(process.argv[3]);
const { MPIN } = ctx;
const SHA = MPIN.SHA256;

const rng = new ctx.RAND();
rng.seed(128, [...crypto.randomBytes(128)]);

const bytes = (text) => [...Buffer.from(text || '', 'hex')];
const hex = (array) => Buffer.from(array).toString('hex');
const must = (status) => {
  if (status !== 0) throw new Error(`Milagro's status is ${status}`);
};

let identity;
let token;
let login;

const steps = {
  enrol(given) {
    identity = bytes(given.identity);
    token = given.shares.map(bytes).reduce((a, b) => {
      const sum = [];
      must(MPIN.RECOMBINE_G1(a, b, sum));
      return sum;
    });
    must(MPIN.EXTRACT_PIN(SHA, identity, given.pin, token));
    return {};
  },

  // With a timestamp it is the whole of a one-pass login.
  commit({ pin, day = 0, permit, timestamp, message, full }) {
    login = { pin, day, x: [], y: [], v: [], u: [], ut: [], z: [], zScalar: [] };
    const { x, y, v, u, ut } = login;
    const first = [SHA, day, identity, rng, x, pin, token, v, u, ut, bytes(permit)];
    must(timestamp ? MPIN.CLIENT(...first, timestamp, y, bytes(message)) : MPIN.CLIENT_1(...first));
    if (full) must(MPIN.GET_G1_MULTIPLE(rng, 1, login.zScalar, MPIN.HASH_ID(SHA, identity), login.z));
    return { u: hex(u), ut: hex(ut), z: hex(login.z), v: hex(v) };
  },

  respond({ y }) {
    login.y = bytes(y);
    must(MPIN.CLIENT_2(login.x, login.y, login.v));
    return { v: hex(login.v) };
  },

  agree(given) {
    const { pin, day, x, y, v, u, ut, z, zScalar } = login;
    const [hashed, t, g1, g2, key] = [MPIN.HASH_ID(SHA, identity), bytes(given.t), [], [], []];
    must(MPIN.PRECOMPUTE(token, hashed, g1, g2));
    const transcript = MPIN.HASH_ALL(SHA, hashed, u, day ? ut : null, v, y, z, t);
    must(MPIN.CLIENT_KEY(SHA, g1, g2, pin, zScalar, x, transcript, t, key));
    return { key: hex(key) };
  },
};

readline.createInterface({ input: process.stdin }).on('line', (line) => {
  const given = JSON.parse(line);
  console.log(JSON.stringify(steps[given.step](given)));
});
